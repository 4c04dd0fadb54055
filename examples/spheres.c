/* Ray-traces mirrored spheres on a chequered floor, a pixel to an index, into a PPM picture.
 *
 *   spheres [FILE.ppm] */
#include <err.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>

/* clang-format off */
KILN_COMMON(
    enum { WIDTH = 960, HEIGHT = 540 };
    typedef struct { float x, y, z; } vec;
    typedef struct { vec centre, colour; float radius, shine; } sphere;
    typedef struct { sphere balls[4]; vec eye, sun; } scene;
    typedef struct { unsigned char red, green, blue; } pixel;

    static inline vec make(float x, float y, float z) { vec v = {x, y, z}; return v; }
    static inline vec scale(vec v, float s) { return make(s * v.x, s * v.y, s * v.z); }
    static inline vec add(vec a, float s, vec b) {
        return make(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
    }
    static inline float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    static inline vec unit(vec v) { return scale(v, 1 / sqrtf(dot(v, v))); }

    /* The distance to the first surface on a ray, or 0. The floor is y = 0, and ball number -1. */
    static inline float hit(const scene *world, vec from, vec ray, int *ball) {
        float nearest = ray.y < 0 ? -from.y / ray.y : 0;
        *ball = -1;
        for (int k = 0; k < 4; k++) {
            vec to = add(world->balls[k].centre, -1, from);
            float along = dot(to, ray), radius = world->balls[k].radius;
            float square = along * along - dot(to, to) + radius * radius;
            float distance = square > 0 ? along - sqrtf(square) : 0;
            if (distance > 0 && (nearest == 0 || distance < nearest)) nearest = distance, *ball = k;
        }
        return nearest;
    }

    static inline vec trace(const scene *world, vec ray) {
        vec from = world->eye, light = make(0, 0, 0);
        float weight = 1;
        for (int bounce = 0, ball; bounce < 5; bounce++) {
            float distance = hit(world, from, ray, &ball);
            if (distance == 0) return add(light, weight, make(0.7F - ray.y / 2, 0.8F - ray.y / 2, 1));
            from = add(from, distance, ray);
            float tile = fmodf(floorf(from.x) + floorf(from.z), 2) == 0 ? 0.8F : 0.1F;
            sphere ground = {make(from.x, -1, from.z), make(tile, tile, tile), 1, 0.15F};
            sphere surface = ball < 0 ? ground : world->balls[ball];
            vec normal = unit(add(from, -1, surface.centre));
            from = add(from, 1e-3F, normal);
            float lit = hit(world, from, world->sun, &ball) > 0 ? 0 : dot(normal, world->sun);
            light = add(light, weight * (1 - surface.shine) * (0.2F + fmaxf(lit, 0)), surface.colour);
            weight *= surface.shine;
            ray = add(ray, -2 * dot(ray, normal), normal);
        }
        return light;
    }

    static inline unsigned char byte(float light) { return (unsigned char)(255 * sqrtf(fminf(light, 1))); }
)

KILN_FOR(render, (x, y), (scene world, pixel *picture), {
    vec sum = make(0, 0, 0);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            float right = (float)(3 * x + column) / 3 - 0.5F * WIDTH;
            float up = 0.35F * HEIGHT - (float)(3 * y + row) / 3;
            sum = add(sum, 1.0F / 9, trace(&world, unit(make(right, up, WIDTH))));
        }
    pixel colour = {byte(sum.x), byte(sum.y), byte(sum.z)};
    picture[y * WIDTH + x] = colour;
})
/* clang-format on */

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "spheres.ppm";
    scene world = {.balls = {{{0, 1, 7}, {0.9F, 0.9F, 0.9F}, 1, 0.8F},
                             {{-2, 0.7F, 6.2F}, {0.9F, 0.1F, 0.05F}, 0.7F, 0.2F},
                             {{1.9F, 0.6F, 6}, {0.05F, 0.3F, 0.9F}, 0.6F, 0.2F},
                             {{0.6F, 0.3F, 5}, {0.9F, 0.6F, 0.05F}, 0.3F, 0.3F}},
                   .eye = {0, 1.4F, 0},
                   .sun = unit(make(-1, 2, -1.5F))};
    kiln_context *context;
    kiln_queue *queue;
    pixel *picture;
    if (kiln_context_create(NULL, &context) || kiln_queue_create(context, NULL, &queue) ||
        KILN_ALLOC(queue, KILN_MEMORY_HOST, WIDTH * HEIGHT, &picture) ||
        KILN_LAUNCH(queue, render, kiln_over2(WIDTH, HEIGHT), world, picture) ||
        kiln_queue_wait(queue))
        errx(1, "%s", kiln_last_error());

    FILE *file = fopen(path, "wb");
    if (!file || fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT) < 0 ||
        fwrite(picture, sizeof *picture * WIDTH, HEIGHT, file) != HEIGHT || fclose(file))
        err(1, "%s", path);
    printf("%s drew %s\n", kiln_device_describe(kiln_context_device(context))->name, path);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return 0;
}
