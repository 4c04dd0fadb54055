/* Lets the cache know which files a compilation depended on, and which it did not find. */
#include "bridge_clang.h"

extern "C" {
#include "base/file.h"
#include "jit/text/cccl.h"
#include "jit/text/toolkit.h"
#include "jit/translate/translate.h"
#include "jit/translate/write.h"
#include "jit/whole/parts.h"
}

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringMap.h>

using namespace llvm;

const char *bridge_toolkit = "";

namespace {

class ReadFile : public vfs::File {
    vfs::Status state;
    StringRef contents;

  public:
    ReadFile(vfs::Status state, StringRef contents) : state(std::move(state)), contents(contents) {}
    ErrorOr<vfs::Status> status() override { return state; }
    std::error_code close() override { return {}; }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                     bool) override {
        return MemoryBuffer::getMemBufferCopy(contents, name);
    }
};

/* Each of NVIDIA's libraries starts with one of these headers. The line goes inside its guard. */
void add_toolkit_prelude(StringRef path, std::string &text) {
    if (path.ends_with("/nv/target") || path.ends_with("/cuda/std/__cccl/compiler.h"))
        text.insert(std::min(text.rfind("\n#endif"), text.size()),
                    "\n#include \"" BUILTIN_FOLDER "cpu/toolkit.h\"");
}

/* Looks at each path once, so that all of a compilation sees the same bytes. */
class WatchedDisk : public vfs::ProxyFileSystem {
    struct Entry {
        ErrorOr<vfs::Status> state = std::errc::no_such_file_or_directory;
        std::string contents;
    };
    kiln_jit_reply *reply;
    StringMap<Entry> entries;
    bool has_tried_toolkit = false;

    void read(const char *path, Entry &entry) {
        kiln_bytes bytes = {};
        if (int error = kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &bytes)) {
            entry.state = std::error_code(error, std::generic_category());
        } else {
            entry.contents.assign(kiln_bytes_text(&bytes), bytes.size);
            kiln_jit_reply_read(reply, path, entry.contents.data(), bytes.size);
            kiln_adapt_cccl(path, entry.contents.data(), bytes.size, true);
            if (const char *text = kiln_translate_header(path, entry.contents.data(), bytes.size))
                entry.contents = text;
            add_toolkit_prelude(path, entry.contents);
            entry.state = vfs::Status::copyWithNewSize(*entry.state, entry.contents.size());
        }
        kiln_bytes_free(&bytes);
    }

    void find_in_toolkit(const std::string &path, Entry &entry) {
        const char *name = path.c_str() + strlen(TOOLKIT_FOLDER), *place;
        for (size_t k = 0; !entry.state && (place = kiln_toolkit_place(name, k)); k++) {
            if (!std::exchange(has_tried_toolkit, true))
                kiln_jit_reply_toolkit(reply, bridge_toolkit);
            if (*bridge_toolkit) entry = look(bridge_toolkit + Twine(place) + name);
        }
        if (entry.state) entry.state = vfs::Status::copyWithNewName(*entry.state, path);
    }

    const Entry &look(const Twine &name) {
        std::string path = name.str();
        auto [at, is_new] = entries.try_emplace(path);
        Entry &entry = at->second;
        if (is_new && StringRef(path).starts_with(TOOLKIT_FOLDER)) find_in_toolkit(path, entry);
        if (!is_new || !StringRef(path).starts_with("/") || StringRef(path).starts_with("/<"))
            return entry;
        ErrorOr<vfs::Status> state = ProxyFileSystem::status(path);
        if (state && (state->isDirectory() || state->isRegularFile())) entry.state = state;
        if (state && state->isRegularFile())
            read(path.c_str(), entry);
        else
            kiln_jit_reply_absent(reply, path.c_str());
        if (!entry.state) kiln_jit_reply_no_folder(reply, path.c_str());
        return entry;
    }

  public:
    explicit WatchedDisk(kiln_jit_reply *reply)
        : ProxyFileSystem(vfs::getRealFileSystem()), reply(reply) {}

    ErrorOr<vfs::Status> status(const Twine &path) override { return look(path).state; }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        const Entry &entry = look(path);
        if (!entry.state) return entry.state.getError();
        if (entry.state->isDirectory()) return std::errc::is_a_directory;
        return std::make_unique<ReadFile>(*entry.state, entry.contents);
    }
};

/* Chooses the parts of a built-in header only once Clang opens it. */
class TrimmedHeaders : public vfs::ProxyFileSystem {
  public:
    using ProxyFileSystem::ProxyFileSystem;

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        ErrorOr<std::unique_ptr<vfs::File>> file = ProxyFileSystem::openFileForRead(path);
        if (!file) return file;
        const char *text = (*(*file)->getBuffer(path, -1, false))->getBufferStart();
        for (const kiln_header *header = kiln_builtin_headers; header->name; header++)
            if (header->text == text)
                return std::make_unique<ReadFile>(*(*file)->status(), kiln_parts_of(header));
        return file;
    }
};

StringMap<std::string> &lines() {
    static StringMap<std::string> by_place;
    return by_place;
}

std::string place(const char *file, unsigned line) { return file + (":" + std::to_string(line)); }

} // namespace

std::string join_repeated_lines(StringRef source) {
    std::string text;
    unsigned next = 1, last = 0; // `last` is the number of the last line of code
    size_t start = 0, width = 0; // of the output's last line, and of the last line of code
    bool can_join = false;
    for (StringRef rest = source; !rest.empty(); rest = rest.split('\n').second) {
        StringRef line = rest.split('\n').first, directive = line;
        unsigned number = next + 1;
        bool is_directive =
            directive.consume_front("#line ") && !directive.consumeInteger(10, number);
        bool is_code = !line.ltrim().starts_with("#");
        if (is_directive && directive.empty() && can_join && number + 1 == next) {
            text.back() = ' ';
        } else {
            if (text.empty() || text.back() == '\n') start = text.size();
            // If a directive splits one numbered line, the rest starts at the column where the
            // first part ended.
            if (is_code && next == last && start == text.size()) text.append(width, ' ');
            text += line.str() + "\n";
        }
        if (is_code && !line.empty()) last = next, width = text.size() - start;
        can_join = is_code && !line.contains("//");
        next = number;
    }
    return text;
}

void remember_lines(const clang::SourceManager &sources) {
    lines().clear();
    for (unsigned k = 1; k < sources.local_sloc_entry_size(); k++) {
        const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(k);
        if (!entry.isFile() || entry.getFile().getFileCharacteristic() != clang::SrcMgr::C_User)
            continue;
        auto start = clang::SourceLocation::getFromRawEncoding(entry.getOffset());
        StringRef all = sources.getBufferData(sources.getFileID(start));
        for (StringRef rest = all; !rest.empty(); rest = rest.split('\n').second) {
            clang::PresumedLoc at = sources.getPresumedLoc(
                start.getLocWithOffset(static_cast<int>(all.size() - rest.size())));
            StringRef text = rest.split('\n').first.rtrim();
            if (text.empty() || text.starts_with("#")) continue;
            std::string &line = lines()[place(at.getFilename(), at.getLine())];
            if (line.size() > text.size() - text.ltrim().size()) line.clear();
            size_t known = line.size();
            line += text.substr(known);
            text_remove_additions(line.data() + known);
        }
    }
}

void write_messages(StringRef messages, FILE *log) {
    kiln_bytes text = {};
    for (StringRef line; !messages.empty(); messages = messages.substr(line.size())) {
        line = messages.substr(0, messages.split('\n').first.size() + 1);
        if (!kiln_toolkit_explain(line.data(), line.size(), bridge_toolkit, &text))
            kiln_bytes_add(&text, line.data(), line.size());
    }
    fwrite(kiln_bytes_text(&text), 1, text.size, log);
    kiln_bytes_free(&text);
}

const char *bridge_source_line(const char *file, unsigned line) {
    return lines()[place(file, line)].c_str();
}

IntrusiveRefCntPtr<vfs::FileSystem> compilers_files(IntrusiveRefCntPtr<vfs::FileSystem> memory,
                                                    kiln_jit_reply *reply) {
    auto files =
        makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<WatchedDisk>(reply));
    files->pushOverlay(makeIntrusiveRefCnt<TrimmedHeaders>(std::move(memory)));
    return files;
}
