/* Both a profiler that NVTX attaches, built on NVIDIA's own declarations, and a ROCTX library. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

#pragma GCC visibility push(default)

char fake_profile[256];

static int note(const char *text, const char *name) {
    size_t length = strlen(fake_profile);
    return snprintf(fake_profile + length, sizeof fake_profile - length, "%s%s ", text, name);
}

static int push(const char *name) { return note("nvtx:", name); }
static int pop(void) { return note("nvtx:", "end"); }
int roctxRangePushA(const char *name) { return note("roctx:", name); }
int roctxRangePop(void) { return note("roctx:", "end"); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get) {
    const NvtxExportTableVersionInfo *version = get(NVTX_ETID_VERSIONINFO);
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned count;
    if (version->struct_size != sizeof *version || callbacks->struct_size != sizeof *callbacks ||
        !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &count) ||
        count != NVTX_CBID_CORE2_SIZE ||
        !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &count) ||
        count != NVTX_CBID_CORE_SIZE)
        return 0;
    version->SetInjectionNvtxVersion(NVTX_VERSION);
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
