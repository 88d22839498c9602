// Times LLVM's passes and analyses of functions. It answers one line for each line of input:
//
//   load FILE          reads a module; answers 0
//   time WHAT REPEATS  runs the function pipeline WHAT on REPEATS copies of it; answers nanoseconds
//
// No analysis is cached beforehand, so the time includes dominators and whatever else WHAT needs.
// The pipeline `trip-counts` asks ScalarEvolution about each loop.
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <chrono>
#include <iostream>

using namespace llvm;

namespace {
struct TripCounts : PassInfoMixin<TripCounts> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
      evolution.getBackedgeTakenCount(loop);
      evolution.getConstantMaxBackedgeTakenCount(loop);
    }
    return PreservedAnalyses::all();
  }
};
} // namespace

static std::chrono::nanoseconds run(const Module &original, StringRef pipeline) {
  std::unique_ptr<Module> module = CloneModule(original);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  FunctionPassManager passes;
  if (pipeline == "trip-counts") {
    passes.addPass(TripCounts());
  } else {
    cantFail(builder.parsePassPipeline(passes, pipeline));
  }

  auto start = std::chrono::steady_clock::now();
  for (Function &function : *module) {
    if (function.isDeclaration()) continue;
    passes.run(function, functions);
    functions.clear(function, function.getName());
  }
  return std::chrono::steady_clock::now() - start;
}

int main() {
  LLVMContext context;
  std::unique_ptr<Module> module;
  for (std::string verb, what; std::cin >> verb && std::cin >> std::ws;) {
    std::chrono::nanoseconds total(0);
    if (verb == "load") {
      SMDiagnostic error;
      std::getline(std::cin, what);
      module = parseIRFile(what, error, context);
      if (!module) return 1;
    } else {
      size_t repeats;
      for (std::cin >> what >> repeats; repeats > 0; repeats--) total += run(*module, what);
    }
    std::cout << total.count() << '\n' << std::flush;
  }
}
