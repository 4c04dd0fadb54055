/* Describes kernels and device variables from Clang's syntax tree. */
#include "bridge_clang.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/StringSaver.h>

using namespace clang;

namespace {

kiln_kind kind_of(QualType type) {
    if (const auto *enumeration = type->getAs<EnumType>())
        return kind_of(enumeration->getDecl()->getIntegerType());
    if (type->isVoidType() || type->isFunctionType()) return KILN_KIND_NONE;
    if (type->isBooleanType()) return KILN_KIND_BOOL;
    if (type->isIntegerType())
        return type->isSignedIntegerType() ? KILN_KIND_SIGNED : KILN_KIND_UNSIGNED;
    if (type->isRealFloatingType()) return KILN_KIND_FLOAT;
    return type->isPointerType() || type->isReferenceType() ? KILN_KIND_POINTER : KILN_KIND_STRUCT;
}

std::string name_of(const NamedDecl &decl) {
    PrintingPolicy policy = decl.getASTContext().getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    decl.getNameForDiagnostic(stream, policy, true);
    return name;
}

kiln_param describe(const ParmVarDecl &decl, llvm::StringSaver &strings) {
    const ASTContext &ast = decl.getASTContext();
    QualType type = decl.getType().getCanonicalType().getUnqualifiedType();
    QualType passed = type->isReferenceType() ? ast.VoidPtrTy : type;
    kiln_param param = {};
    param.kind = kind_of(type);
    param.size = ast.getTypeSizeInChars(passed).getQuantity();
    param.alignment = ast.getTypeAlignInChars(passed).getQuantity();
    param.type = strings.save(type.getAsString(ast.getPrintingPolicy())).data();
    param.name = strings.save(decl.getName()).data();
    if (param.kind != KILN_KIND_POINTER) return param;

    QualType pointee = type->getPointeeType();
    param.pointee_kind = kind_of(pointee);
    param.pointee_const = pointee.isConstQualified();
    if (pointee->isObjectType() && !pointee->isIncompleteType())
        param.pointee_size = ast.getTypeSizeInChars(pointee).getQuantity();
    return param;
}

void report_kernel(const FunctionDecl &decl, llvm::Function &function, const char *name,
                   const bridge_listener &listener) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver strings(memory);
    std::vector<kiln_param> params;
    for (const ParmVarDecl *param : decl.parameters()) params.push_back(describe(*param, strings));
    kiln_jit_kernel kernel = {};
    kernel.name = name;
    kernel.params = params.data();
    kernel.param_count = params.size();
    for (const auto *note : decl.specific_attrs<AnnotateAttr>())
        kernel.is_index |= note->getAnnotation() == "kiln_index";
    const auto *bounds = decl.getAttr<CUDALaunchBoundsAttr>();
    uint64_t most_threads =
        bounds
            ? bounds->getMaxThreads()->EvaluateKnownConstInt(decl.getASTContext()).getLimitedValue()
            : 0;
    listener.kernel(listener.state, wrap(&function), &kernel, most_threads);
}

const FunctionDecl *kernel_behind(CodeGenerator &generator, const llvm::Function *function) {
    if (!function || function->isDeclaration()) return nullptr;
    const auto *decl =
        dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function->getName()));
    return decl && decl->hasAttr<CUDAGlobalAttr>() ? decl : nullptr;
}

bool is_device_variable(const VarDecl &decl) {
    const auto *constant = decl.getAttr<CUDAConstantAttr>();
    bool is_on_device = decl.isStaticLocal() ? !decl.getType().isConstant(decl.getASTContext())
                                             : decl.hasAttr<CUDADeviceAttr>() ||
                                                   (constant && !constant->isImplicit());
    return is_on_device && !decl.hasAttr<CUDASharedAttr>() &&
           !decl.getASTContext().getSourceManager().isInSystemHeader(decl.getLocation());
}

} // namespace

void report_definitions(CodeGenerator &generator, const char *const *instances,
                        const bridge_listener &listener) {
    llvm::Module &module = *generator.GetModule();
    llvm::StringSet<> listed;
    for (unsigned k = 0; instances[k]; k++) {
        const auto *holder = module.getNamedGlobal(INSTANCE_PREFIX + std::to_string(k));
        auto *function = const_cast<llvm::Function *>(
            holder ? dyn_cast<llvm::Function>(holder->getInitializer()->stripPointerCasts())
                   : nullptr);
        const FunctionDecl *decl = kernel_behind(generator, function);
        if (decl && listed.insert(instances[k]).second)
            report_kernel(*decl, *function, instances[k], listener);
    }
    for (llvm::Function &function : module) {
        const FunctionDecl *decl = kernel_behind(generator, &function);
        if (decl && !listed.contains(name_of(*decl)))
            report_kernel(*decl, function, name_of(*decl).c_str(), listener);
    }
    for (llvm::GlobalVariable &global : module.globals()) {
        const auto *decl =
            dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
        if (!decl || !global.hasInitializer() || !is_device_variable(*decl) ||
            global.getName().starts_with(INSTANCE_PREFIX))
            continue;
        std::string name =
            decl->isStaticLocal() ? llvm::demangle(global.getName()) : name_of(*decl);
        kiln_jit_variable variable = {};
        variable.name = name.c_str();
        variable.size = module.getDataLayout().getTypeAllocSize(global.getValueType());
        variable.is_const = decl->getType().isConstant(decl->getASTContext());
        variable.is_mutable = !variable.is_const && !global.use_empty();
        const ASTContext &ast = decl->getASTContext();
        QualType item =
            ast.getBaseElementType(decl->getType()).getCanonicalType().getUnqualifiedType();
        std::string type = item.getAsString(ast.getPrintingPolicy());
        variable.item.kind = kind_of(item);
        variable.item.size = ast.getTypeSizeInChars(item).getQuantity();
        variable.item.type = type.c_str();
        listener.variable(listener.state, wrap(&global), &variable);
    }
}
