// Prints src/intrinsics/tables.rs by asking LLVM's AMDGPU back end about a call to each intrinsic.
// docs/uniformity.md has the command.
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Uniformity.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

namespace {

using namespace llvm;

bool hasResult(Intrinsic::ID id) {
  SmallVector<Intrinsic::IITDescriptor> types;
  Intrinsic::getIntrinsicInfoTableEntries(id, types);
  return types.front().Kind != Intrinsic::IITDescriptor::Void;
}

bool isAmong(Intrinsic::ID id, std::initializer_list<StringRef> prefixes) {
  const StringRef name = Intrinsic::getBaseName(id).split('.').second;
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

// Whether threads that give it the same operands get the same result. LLVM assumes so of all that it
// does not list, and its list has gaps, so this asks for a reason.
bool followsOperands(LLVMContext &context, Intrinsic::ID id) {
  // Their attributes do not show that they depend on the thread, its frame or its neighbours.
  if (isAmong(id, {"addressofreturnaddress", "amdgcn.addrspacecast.", "amdgcn.image.atomic.",
                   "amdgcn.interp.", "coro.", "eh.", "experimental.gc.", "frameaddress", "local",
                   "protected.field.", "ptrauth.", "returnaddress", "sponentry", "thread",
                   "type.checked."})) {
    return false;
  }
  // These return an operand, read only memory that threads share, or give a scalar.
  if (isAmong(id, {"amdgcn.global.load.monitor.", "amdgcn.image.", "amdgcn.s.",
                   "amdgcn.wave.reduce.", "annotation", "launder.", "ptr.annotation"})) {
    return true;
  }
  const AttributeSet attributes = Intrinsic::getFnAttributes(context, id);
  return attributes.getMemoryEffects().doesNotAccessMemory() &&
         !attributes.hasAttribute(Attribute::Convergent);
}

// The list that an intrinsic belongs in. One that is in none is a source of divergence.
StringRef listOf(Intrinsic::ID id, IRBuilder<> &builder, const TargetTransformInfo &target) {
  const StringRef name = Intrinsic::getBaseName(id);
  if (!Intrinsic::isTargetIntrinsic(id)) {
    return followsOperands(builder.getContext(), id) ? "PURE" : "";
  }
  if (!name.starts_with("llvm.amdgcn.")) {
    return "";
  }
  // LLVM knows an intrinsic by its name alone, and of one it looks at the address spaces.
  Value *pointer = ConstantPointerNull::get(builder.getPtrTy());
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, builder.getPtrTy(), builder.getPtrTy());
  switch (target.getInstructionUniformity(builder.CreateCall(callee, {pointer}))) {
  case InstructionUniformity::NeverUniform:
    return "";
  case InstructionUniformity::AlwaysUniform:
    return "AMDGPU_UNIFORM";
  default:
    return followsOperands(builder.getContext(), id) ? "AMDGPU_BY_OPERANDS" : "";
  }
}

void printList(StringRef list, const std::set<std::string> &names) {
  constexpr std::size_t width = 100;
  std::size_t column = width;
  outs() << "\npub(super) static " << list << ": &[&str] = &[";
  for (const std::string &name : names) {
    if (column + name.size() + 4 > width) {
      outs() << "\n   ";
      column = 3;
    }
    outs() << " \"" << name << "\",";
    column += name.size() + 4;
  }
  outs() << "\n];\n";
}

} // namespace

int main() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  const Triple triple("amdgcn-amd-amdhsa");
  std::string why;
  const Target *backEnd = TargetRegistry::lookupTarget(triple, why);
  if (backEnd == nullptr) {
    reportFatalUsageError(StringRef(why));
  }
  const std::unique_ptr<TargetMachine> machine(
      backEnd->createTargetMachine(triple, "gfx900", "", {}, std::nullopt));
  LLVMContext context;
  Module module("probe", context);
  IRBuilder<> builder(context);
  auto *caller = cast<Function>(module.getOrInsertFunction("f", builder.getVoidTy()).getCallee());
  builder.SetInsertPoint(BasicBlock::Create(context, "", caller));
  const TargetTransformInfo target = machine->getTargetTransformInfo(*caller);

  std::map<StringRef, std::set<std::string>> lists;
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; ++id) {
    const StringRef list = hasResult(id) ? listOf(id, builder, target) : "";
    if (!list.empty()) {
      lists[list].insert(Intrinsic::getBaseName(id).split('.').second.str());
    }
  }
  outs() << "//! Generated from LLVM " << LLVM_VERSION_MAJOR
         << " by `tools/intrinsic-tables.cpp`. Do not edit.\n";
  for (const auto &[list, names] : lists) {
    printList(list, names);
  }
}
