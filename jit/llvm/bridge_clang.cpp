/* Runs Clang on a request. It compiles CUDA device code for NVPTX, so that execution spaces,
 * __shared__ and layouts follow CUDA's rules; retarget.c then makes the IR the host's. */
#include "bridge_clang.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace {

constexpr const char *PRECOMPILED_PATH = BUILTIN_FOLDER "prelude.pch";
constexpr const char *PRECOMPILED_SOURCE = BUILTIN_FOLDER "precompiled.h";
constexpr const char *PRELUDE = "#include \"" BUILTIN_FOLDER "cpu/prelude.h\"\n";
/* The precompiled prelude has not seen the request's NDEBUG. */
constexpr const char *AFTER_PRECOMPILED = "#include \"" BUILTIN_FOLDER "standard/assert.h\"\n";
constexpr const char *ALL_ON_DEVICE = "#pragma clang force_cuda_host_device begin\n";
/* Lets the checker tell a thread that returned from one that just missed a warp function. */
constexpr const char *MARK_RETURNS =
    "#pragma clang diagnostic ignored \"-Wkeyword-macro\"\n"
    "extern \"C\" __attribute__((nothrow)) void __kiln_returning();\n"
    "#define return for (__builtin_is_constant_evaluated() ? void() : __kiln_returning();;) "
    "return\n";
/* Clang refuses a __shared__ object whose constructor or destructor does anything, where NVRTC only
 * skips those. So after that error a source is compiled again, with such variables as plain static
 * ones until Clang has checked them. */
constexpr const char *SHARED_OBJECT_ERROR = "initialization is not supported for __shared__";
constexpr const char *DISGUISE_SHARED =
    "#pragma clang diagnostic ignored \"-Wduplicate-decl-specifier\"\n"
    "#undef __shared__\n"
    "#define __shared__ static __attribute__((no_destroy))\n";
constexpr unsigned PRECOMPILED_WARP_SIZE = 32;

// clang-format off
constexpr const char *FIXED_ARGUMENTS[] = {
    /* NVRTC uses x86's bit-field layout and wchar_t, even on an Arm host. */
    "-triple", "nvptx64-nvidia-cuda", "-aux-triple", "x86_64-unknown-linux-gnu",
    "-target-cpu", "sm_80",
    "-x", "cuda", "-fcuda-is-device", "-std=c++17", "-fgnuc-version=4.2.1", "-fdeclspec",
    "-fno-rtti", "-fno-threadsafe-statics", "-nostdsysteminc", "-nobuiltininc",
    "-O2", "-disable-llvm-passes", "-ffp-contract=fast-honor-pragmas",
    "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=/",
    "-disable-llvm-verifier", /* retarget.c has yet to mend the IR */
    "-ferror-limit", "20", "-fno-validate-pch", "-D__KILN_CPU__",
    /* These keep code working that C++ leaves undefined but NVRTC accepts. undefined.c has the
     * rest. */
    "-relaxed-aliasing", "-fno-strict-float-cast-overflow", "-no-enable-noundef-analysis",
    "-fno-strict-return", "-fno-finite-loops", "-fcheck-new",
    /* These accept what NVRTC accepts or ignores, and refuse what it refuses. */
    "-Wno-c++11-narrowing", "-Wno-unknown-attributes", "-Wno-pass-failed",
    "-fcuda-allow-variadic-functions",
    "-Werror=vla", "-Werror=reorder-init-list", "-Werror=c99-designator",
};
// clang-format on

/* Treats a variable with no execution space as a __device__ one, as NVRTC does. Clang has checked
 * its initialiser as a host's, and would leave out one that is not constant, so it is checked
 * again. */
void place_on_device(Sema &sema, Decl *decl) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
        for (Decl *inner : cast<DeclContext>(decl)->decls()) place_on_device(sema, inner);
    auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable || variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDASharedAttr>() ||
        variable->hasAttr<CUDAConstantAttr>())
        return;
    variable->addAttr(CUDADeviceAttr::CreateImplicit(decl->getASTContext()));
    sema.CUDA().checkAllowedInitializer(variable);
}

/* Clang 22 gives *(double *)(bytes + 4) the alignment of the array, so the checker would miss that
 * it is misaligned. A unary plus hides from Clang where the pointer came from. */
void align_casts_by_type(ASTContext &ast, Stmt *statement) {
    if (!statement) return;
    for (Stmt *child : statement->children()) align_casts_by_type(ast, child);
    auto *cast = dyn_cast<CastExpr>(statement);
    if (!cast || cast->getCastKind() != CK_BitCast) return;
    Expr *sum = cast->getSubExpr();
    if (sum->getType()->isPointerType() && isa<BinaryOperator>(sum->IgnoreParenImpCasts()))
        cast->setSubExpr(UnaryOperator::Create(ast, sum, UO_Plus, sum->getType(), VK_PRValue,
                                               OK_Ordinary, sum->getExprLoc(), false, {}));
}

void align_casts_by_type(Decl *decl) {
    if (decl->isTemplated()) return;
    if (isa<FunctionDecl>(decl))
        align_casts_by_type(decl->getASTContext(), decl->getBody());
    else if (auto *scope = dyn_cast<DeclContext>(decl))
        for (Decl *inner : scope->decls()) align_casts_by_type(inner);
}

/* Changes a watched token before the parser gets it. */
void change(const Token &token, tok::TokenKind kind, IdentifierInfo *name) {
    const_cast<Token &>(token).setKind(kind);
    const_cast<Token &>(token).setIdentifierInfo(name);
}

/* Undoes DISGUISE_SHARED. As under NVRTC, an initialiser that the user wrote is still an error, and
 * so is a constructor outside a function. */
void reveal_shared(Sema &sema, Decl *decl) {
    if (auto *scope = dyn_cast<DeclContext>(decl))
        for (Decl *inner : scope->decls()) reveal_shared(sema, inner);
    auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable || !variable->hasAttr<NoDestroyAttr>() || variable->hasAttr<CUDASharedAttr>())
        return;
    variable->addAttr(CUDASharedAttr::CreateImplicit(decl->getASTContext()));
    const Expr *value = variable->getInit() ? variable->getInit()->IgnoreImplicit() : nullptr;
    const auto *construction = dyn_cast_or_null<CXXConstructExpr>(value);
    if (!variable->isStaticLocal() || !construction ||
        construction->getSourceRange() != SourceRange(variable->getLocation()))
        sema.CUDA().checkAllowedInitializer(variable);
}

/* `extern __shared__` cannot be static, so this changes DISGUISE_SHARED's tokens back there. */
struct ExternKeeper {
    Preprocessor &preprocessor;
    bool is_extern = false;

    void operator()(const Token &token) {
        is_extern =
            token.is(tok::kw_extern) || (is_extern && !token.isOneOf(tok::semi, tok::l_brace));
        if (is_extern && token.is(tok::kw_static))
            change(token, tok::kw_extern, preprocessor.getIdentifierInfo("extern"));
        if (is_extern && token.is(tok::identifier) &&
            token.getIdentifierInfo()->isStr("no_destroy"))
            change(token, tok::identifier, preprocessor.getIdentifierInfo("shared"));
    }
};

struct Manner {
    bool for_checking, disguises_shared;
};

struct Placer : ASTConsumer {
    CompilerInstance &compiler;
    Manner how;
    Placer(CompilerInstance &compiler, Manner how) : compiler(compiler), how(how) {}

    bool HandleTopLevelDecl(DeclGroupRef group) override {
        for (Decl *decl : group) {
            if (how.disguises_shared) reveal_shared(compiler.getSema(), decl);
            place_on_device(compiler.getSema(), decl);
            if (how.for_checking) align_casts_by_type(decl);
        }
        return true;
    }
};

/* ALL_ON_DEVICE would apply to kernels too, and the __global__ of a second declaration would then
 * clash with it. So this watches the tokens, and suspends the pragma from __global__ to the end of
 * the declarator. */
struct KernelExemption {
    CompilerInstance &compiler;
    enum { OUTSIDE, IN_DECLARATOR, AT_END } place = OUTSIDE;

    void operator()(const Token &token) {
        if (place == AT_END) {
            compiler.getSema().CUDA().PushForceHostDevice();
            place = OUTSIDE;
        }
        if (place == IN_DECLARATOR && token.isOneOf(tok::semi, tok::l_brace))
            place = AT_END;
        else if (place == OUTSIDE && token.is(tok::identifier) &&
                 token.getIdentifierInfo()->isStr("__global__") &&
                 compiler.getSema().CUDA().PopForceHostDevice())
            place = IN_DECLARATOR;
    }
};

/* NVRTC takes a register's name with one percent sign, as in "%laneid", where Clang wants two. So
 * this adds the second to the text of each asm statement. */
struct RegisterEscaper {
    Preprocessor &preprocessor;
    bool is_in_text = false, is_after_percent = false;

    void operator()(const Token &token) {
        is_in_text = token.is(tok::kw_asm) ||
                     (is_in_text && !token.isOneOf(tok::colon, tok::coloncolon, tok::semi));
        if (!is_in_text || !token.is(tok::string_literal)) return;
        std::string old = preprocessor.getSpelling(token), text;
        size_t start = old.find('"') + 1;
        for (size_t k = 0; k < old.size(); k++) {
            bool is_inside = k >= start && k + 1 < old.size();
            if (is_inside && is_after_percent && isAsciiIdentifierStart(old[k])) text += '%';
            if (is_inside) is_after_percent = !is_after_percent && old[k] == '%';
            text += old[k];
        }
        SourceLocation place = token.getLocation();
        if (text != old) preprocessor.CreateString(text, const_cast<Token &>(token), place, place);
    }
};

/* NVRTC needs no comma between an asm statement's operands, so this supplies any that is missing.
 */
struct OperandSeparator {
    Preprocessor &preprocessor;
    int depth = -1; /* of the parentheses since `asm`; -1 outside a statement */
    bool is_after_operand = false;

    void operator()(const Token &token) {
        if (is_after_operand && token.is(tok::string_literal)) {
            preprocessor.EnterToken(token, true);
            change(token, tok::comma, nullptr);
        }
        if (token.is(tok::kw_asm)) depth = 0;
        if (depth >= 0 && token.is(tok::l_paren)) depth++;
        if (depth > 0 && token.is(tok::r_paren)) depth = depth > 1 ? depth - 1 : -1;
        is_after_operand = depth == 1 && token.is(tok::r_paren);
    }
};

struct Reporter : ASTConsumer {
    std::function<void(ASTContext &)> report;
    void HandleTranslationUnit(ASTContext &ast) override {
        if (!ast.getDiagnostics().hasErrorOccurred()) report(ast);
    }
};

class Action : public EmitLLVMOnlyAction {
    const kiln_jit_request &request;
    const bridge_listener &listener;
    Manner how;

  public:
    Action(llvm::LLVMContext *context, const kiln_jit_request &request,
           const bridge_listener &listener, Manner how)
        : EmitLLVMOnlyAction(context), request(request), listener(listener), how(how) {}

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef file) override {
        compiler.getPreprocessor().setTokenWatcher(
            [this, separate = OperandSeparator{compiler.getPreprocessor()},
             exempt = KernelExemption{compiler},
             keep_extern = ExternKeeper{compiler.getPreprocessor()},
             escape = RegisterEscaper{compiler.getPreprocessor()}](const Token &token) mutable {
                exempt(token);
                escape(token);
                separate(token);
                if (how.disguises_shared) keep_extern(token);
            });
        auto reporter = std::make_unique<Reporter>();
        reporter->report = [this](ASTContext &ast) {
            if (how.for_checking) remember_lines(ast.getSourceManager());
            if (listener.kernel)
                report_definitions(*getCodeGenerator(), request.instances, listener);
        };
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Placer>(compiler, how));
        consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
        consumers.push_back(std::move(reporter));
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }
};

/* An explicit instantiation may name a private member. */
auto &functions_to_check(Sema &sema);
template <auto member> struct Opener {
    friend auto &functions_to_check(Sema &sema) { return sema.*member; }
};
template struct Opener<&Sema::DeclsToCheckForDeferredDiags>;

/* A precompiled CUDA header lists all its functions, and each compile loads them all, to look for
 * errors that were put off. That is half the work for a small kernel, and needless, since Clang
 * also checks each function that a kernel calls. So only those stay in the list that code may reach
 * by their symbol alone, as a vtable reaches __cxa_pure_virtual. */
class Precompilation : public GeneratePCHAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef file) override {
        auto reporter = std::make_unique<Reporter>();
        reporter->report = [&](ASTContext &) {
            functions_to_check(compiler.getSema()).remove_if([](Decl *decl) {
                return !isa<FunctionDecl>(decl) || !cast<FunctionDecl>(decl)->isExternC();
            });
        };
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::move(reporter));
        consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
        if (!consumers.back()) return nullptr;
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }
};

std::string take_text(kiln_bytes &bytes) {
    if (bytes.failed) abort();
    std::string text = kiln_bytes_text(&bytes);
    kiln_bytes_free(&bytes);
    return text;
}

std::string line_directive(const char *file) {
    kiln_bytes bytes = {};
    kiln_bytes_line_directive(&bytes, 1, file);
    return take_text(bytes);
}

struct Job {
    IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory{new llvm::vfs::InMemoryFileSystem};
    std::vector<std::string> arguments{std::begin(FIXED_ARGUMENTS), std::end(FIXED_ARGUMENTS)};

    explicit Job(unsigned warp_size) {
        arguments.push_back("-D__KILN_WARP_SIZE=" + std::to_string(warp_size));
        for (const char *folder : {"dialect", "standard", "glue", "toolkit"})
            arguments.insert(arguments.end(), {"-isystem", BUILTIN_FOLDER + std::string(folder)});
        borrow(TOOLKIT_FOLDER "<none>", ""); /* Clang skips a folder that does not exist */
        for (const kiln_header *header = kiln_builtin_headers; header->name; header++)
            borrow(BUILTIN_FOLDER + std::string(header->name), header->text);
    }

    void borrow(const std::string &path, StringRef bytes) const {
        memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(bytes, path, false));
    }

    void add(const std::string &path, const std::string &text) const {
        memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
    }

    /* Adds the source of the precompiled prelude, which Clang opens when a message points into
     * it. */
    void add_prelude_source() const {
        add(PRECOMPILED_SOURCE,
            std::string(ALL_ON_DEVICE) + PRELUDE + "#pragma clang force_cuda_host_device end\n");
    }

    bool run(FrontendAction &action, kiln_jit_reply *reply, std::string &messages) const {
        auto files = compilers_files(memory, reply);
        std::vector<const char *> words;
        words.reserve(arguments.size());
        for (const std::string &argument : arguments) words.push_back(argument.c_str());

        llvm::raw_string_ostream stream(messages);
        CompilerInstance compiler;
        compiler.setVerboseOutputStream(llvm::nulls());
        auto listen = [&] {
#if LLVM_VERSION_MAJOR >= 22
            compiler.setVirtualFileSystem(files);
            compiler.createDiagnostics(
                new TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
#else
            compiler.createDiagnostics(
                new TextDiagnosticPrinter(stream, &compiler.getDiagnosticOpts()));
#endif
        };
        listen();
        bool ok = CompilerInvocation::CreateFromArgs(compiler.getInvocation(), words,
                                                     compiler.getDiagnostics());
        if (ok) {
            listen(); /* now with the warnings' settings */
#if LLVM_VERSION_MAJOR < 22
            compiler.createFileManager(files);
#endif
            ok = compiler.ExecuteAction(action);
        }
        return ok;
    }
};

std::string define_lines(const kiln_jit_request &request, kiln_jit_defines which) {
    kiln_bytes lines = {};
    kiln_jit_request_write_defines(&request, which, &lines);
    std::string text = take_text(lines);
    return text.empty() ? text : line_directive("<defines>") + text;
}

std::string main_text(const kiln_jit_request &request, const char *includes, bool is_precompiled,
                      Manner how) {
    std::string text = ALL_ON_DEVICE + define_lines(request, KILN_DEFINES_BEFORE_PRELUDE) +
                       (is_precompiled ? AFTER_PRECOMPILED : PRELUDE) + includes +
                       define_lines(request, KILN_DEFINES_AFTER_PRELUDE);
    if (how.for_checking) text += MARK_RETURNS;
    if (how.disguises_shared) text += DISGUISE_SHARED;
    StringRef source(request.source, request.source_size);
    text += line_directive(request.name) +
            (how.for_checking ? join_repeated_lines(source) : source.str());
    for (unsigned k = 0; request.instances[k]; k++)
        text += "\n" + line_directive("<instances>") +
                "__attribute__((device)) auto " INSTANCE_PREFIX + std::to_string(k) + " = &" +
                request.instances[k] + ";";
    return text;
}

LLVMModuleRef compile(LLVMContextRef context, const kiln_jit_request *request, Manner how,
                      const kiln_clang_options *options, const bridge_listener *listener,
                      kiln_jit_reply *reply, std::string &messages) {
    Job job(request->warp_size);
    StringRef precompiled(precompiled_prelude, precompiled_prelude_end - precompiled_prelude);
    /* The precompiled prelude needs the same Clang, whose library may have been upgraded since Kiln
     * was built. */
    bool is_precompiled = !precompiled.empty() && request->warp_size == PRECOMPILED_WARP_SIZE &&
                          !options->arguments.size &&
                          !StringRef(define_lines(*request, KILN_DEFINES_BEFORE_PRELUDE))
                               .contains("KILN_NO_STDINT") &&
                          StringRef(getClangFullVersion()).contains(CLANG_VERSION_STRING);
    if (is_precompiled) {
        job.borrow(PRECOMPILED_PATH, precompiled);
        job.add_prelude_source();
        job.arguments.insert(job.arguments.end(), {"-include-pch", PRECOMPILED_PATH});
    }

    if (how.for_checking)
        job.arguments.insert(job.arguments.end(),
                             {"-disable-lifetime-markers", "-ftrivial-auto-var-init=zero"});
    else
        job.arguments.emplace_back("-discard-value-names");
    job.arguments.emplace_back("-I" HEADERS_FOLDER);
    for (const kiln_header *header = request->headers; header->name; header++) {
        StringRef text = header->text;
        text.consume_front("\xEF\xBB\xBF");
        job.add((*header->name == '/' ? "" : HEADERS_FOLDER) + std::string(header->name),
                line_directive(header->name) + text.str());
    }
    for (const char *const *folder = request->include_dirs; *folder; folder++)
        job.arguments.insert(job.arguments.end(), {"-I", *folder});
    KILN_EACH_ARGUMENT (argument, *options) job.arguments.emplace_back(argument);

    std::string path = std::string(*request->folder ? request->folder : "/<none>") + "/<source>";
    job.add(path, main_text(*request, kiln_bytes_text(&options->includes), is_precompiled, how));
    job.arguments.push_back(path);
    messages.clear();
    Action action(llvm::unwrap(context), *request, *listener, how);
    return job.run(action, reply, messages) ? wrap(action.takeModule().release()) : nullptr;
}

} // namespace

LLVMModuleRef bridge_compile(LLVMContextRef context, const kiln_jit_request *request,
                             bool for_checking, const kiln_clang_options *options,
                             const bridge_listener *listener, kiln_jit_reply *reply, FILE *log) {
    std::string messages;
    LLVMModuleRef module =
        compile(context, request, {for_checking, false}, options, listener, reply, messages);
    if (!module && StringRef(messages).contains(SHARED_OBJECT_ERROR)) {
        module =
            compile(context, request, {for_checking, true}, options, listener, reply, messages);
    }
    write_messages(messages, log);
    return module;
}

bool bridge_precompile(const char *path) {
    Job job(PRECOMPILED_WARP_SIZE);
    job.add_prelude_source();
    job.arguments.insert(job.arguments.end(), {"-fpch-instantiate-templates", "-fno-pch-timestamp",
                                               "-o", path, PRECOMPILED_SOURCE});
    Precompilation action;
    kiln_jit_reply unused = {};
    std::string messages;
    bool ok = job.run(action, &unused, messages);
    write_messages(messages, stderr);
    kiln_bytes_free(&unused.records);
    return ok;
}
