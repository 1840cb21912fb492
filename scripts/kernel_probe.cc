// Loaded by generate_kernel_table.py before TensorFlow, to reach what Python cannot.
// The wheel ships no LLVM headers, so the few types needed are declared here.
#include <functional>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "absl/types/span.h"

namespace llvm {
struct LogicalResult {
  bool is_success;
};
}  // namespace llvm

namespace mlir {
class Operation;
struct Pass {
  virtual ~Pass();
};
void registerPass(const std::function<std::unique_ptr<Pass>()>&);
// Stands in for MLIR's verifier, so that an op can be asked about by its name alone.
llvm::LogicalResult verify(Operation*, bool) { return {true}; }
}  // namespace mlir

namespace tensorflow {
enum DataType : int;
class KernelDef;
struct XlaOpRegistry {
  static void RegisterBackend(const std::string&, absl::Span<const DataType>, bool (*)(KernelDef*));
  static void RegisterCompilationKernels();
  static const std::unordered_set<std::string>* CompileTimeConstantInputArgNames(const std::string&);
};
namespace tf2xla::internal {
std::unique_ptr<mlir::Pass> CreateMarkOpsForOutsideCompilationPass();
}
}  // namespace tensorflow

extern "C" void add_backend(const char* name, const tensorflow::DataType* types, int count) {
  tensorflow::XlaOpRegistry::RegisterBackend(name, absl::MakeConstSpan(types, count), nullptr);
}

extern "C" void register_kernels_and_pass() {
  tensorflow::XlaOpRegistry::RegisterCompilationKernels();
  mlir::registerPass(tensorflow::tf2xla::internal::CreateMarkOpsForOutsideCompilationPass);
}

extern "C" bool needs_constant(const char* op, const char* input) {
  const auto* names = tensorflow::XlaOpRegistry::CompileTimeConstantInputArgNames(op);
  return names != nullptr && names->count(input) > 0;
}
