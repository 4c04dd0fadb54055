/* Shared by the C++ files that drive Clang. */
#pragma once

#include "bridge.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace clang {
class CodeGenerator;
class SourceManager;
} // namespace clang

/* Folders that exist only in memory. */
#define BUILTIN_FOLDER "/<kiln>/"
#define HEADERS_FOLDER KILN_MEMORY_FOLDER_
/* Shows the headers of jit/text/toolkit.h, and hides those beside them that are for the host. */
#define TOOLKIT_FOLDER BUILTIN_FOLDER "toolkit/"
#define INSTANCE_PREFIX "__kiln_instance_"

/* bridge_files.cpp. What the compiler sees: the files in `memory`, and the disk. Each path that it
 * tries on the disk is reported to `reply`. */
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
compilers_files(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> memory, kiln_jit_reply *reply);
/* Where Clang has missed one of NVIDIA's headers, this says what to install. */
void write_messages(llvm::StringRef messages, FILE *log);
/* For bridge_source_line. Lines to which #line gives the same number are joined first, so that a
 * line and a column identify one place. */
std::string join_repeated_lines(llvm::StringRef source);
void remember_lines(const clang::SourceManager &sources);

/* bridge_signature.cpp */
void report_definitions(clang::CodeGenerator &generator, const char *const *instances,
                        const bridge_listener &listener);
