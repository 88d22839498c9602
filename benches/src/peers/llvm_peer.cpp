// Times LLVM's own analyses for the benchmark suite. It answers one line for each line of input:
//
//   load FILE          reads a module; answers the bytes of heap that it takes
//   graph FILE         builds one function from a file of successor lists, in place of all others
//   time WHAT REPEATS  computes WHAT for each function, REPEATS times in a row; answers nanoseconds
//   check WHAT         answers a checksum of WHAT
//   verdicts WHAT      answers 1 or 0 for each instruction's result: is it well-defined or speculatable
//   capped WHAT SECS   like time, but dies after SECS; answers nanoseconds and bytes of peak memory
//
// Whatever an analysis takes as input, such as the tree for frontiers, is built outside the timing.
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/DominanceFrontier.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include <chrono>
#include <fstream>
#include <iostream>
#include <malloc.h>
#include <unistd.h>

using namespace llvm;

namespace {

// A function, with the inputs of later analyses once they have been asked for.
struct Subject {
  Function *function;
  std::unique_ptr<DominatorTree> dominators;
  std::unique_ptr<PostDominatorTree> postDominators;
  std::unique_ptr<DominanceFrontier> frontiers;
  std::vector<std::pair<BasicBlock *, BasicBlock *>> queries;

  explicit Subject(Function *function) : function(function) {}

  void prepare(StringRef what) {
    if (!dominators && !is_contained({"dominators", "post-dominators", "cycles", "well-defined", "speculatable"}, what)) {
      dominators = std::make_unique<DominatorTree>(*function);
      dominators->updateDFSNumbers();
    }
    if (what == "regions" && !frontiers) {
      postDominators = std::make_unique<PostDominatorTree>(*function);
      frontiers = std::make_unique<DominanceFrontier>();
      frontiers->analyze(*dominators);
    }
    if (what == "queries" && queries.empty()) chooseQueries();
  }

  // The same pairs as `query_pairs` on the Rust side.
  void chooseQueries() {
    std::vector<BasicBlock *> blocks;
    for (BasicBlock &block : *function)
      if (dominators->isReachableFromEntry(&block)) blocks.push_back(&block);
    uint32_t state = 1;
    auto next = [&] {
      state = (state * 1664525U) + 1013904223U;
      return blocks[(state >> 8) % blocks.size()];
    };
    for (size_t count = 0; count < 4 * blocks.size(); ++count) {
      BasicBlock *first = next();
      queries.emplace_back(first, next());
    }
  }
};

template <class Depth> uint64_t sumOverBlocks(Function &function, bool check, Depth depth) {
  uint64_t sum = 0;
  if (check)
    for (BasicBlock &block : function) sum += depth(&block);
  return sum;
}

template <class Test> uint64_t countResults(Function &function, Test test) {
  return count_if(instructions(function), [&](Instruction &i) { return !i.getType()->isVoidTy() && test(&i); });
}

using Analysis = uint64_t (*)(Subject &, bool check);

constexpr std::pair<StringLiteral, Analysis> analyses[] = {
    {"dominators",
     [](Subject &s, bool check) {
       DominatorTree tree(*s.function);
       tree.updateDFSNumbers();
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) { return tree[b] ? tree[b]->getLevel() : 0; });
     }},
    {"post-dominators",
     [](Subject &s, bool check) {
       PostDominatorTree tree(*s.function);
       tree.updateDFSNumbers();
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) { return tree[b]->getLevel() - 1; });
     }},
    {"frontiers",
     [](Subject &s, bool check) {
       DominanceFrontier frontiers;
       frontiers.analyze(*s.dominators);
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) {
         auto found = frontiers.find(b);
         return found == frontiers.end() ? 0 : found->second.size();
       });
     }},
    {"iterated-frontiers",
     [](Subject &s, bool) -> uint64_t {
       SmallPtrSet<BasicBlock *, 32> everyOther;
       size_t index = 0;
       for (BasicBlock &block : *s.function)
         if (index++ % 2 == 1) everyOther.insert(&block);
       ForwardIDFCalculator calculator(*s.dominators);
       calculator.setDefiningBlocks(everyOther);
       SmallVector<BasicBlock *, 32> found;
       calculator.calculate(found);
       return found.size();
     }},
    {"cycles",
     [](Subject &s, bool check) {
       CycleInfo cycles;
       cycles.compute(*s.function);
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) { return cycles.getCycleDepth(b); });
     }},
    {"natural-loops",
     [](Subject &s, bool check) {
       LoopInfo loops(*s.dominators);
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) { return loops.getLoopDepth(b); });
     }},
    {"regions",
     [](Subject &s, bool check) {
       RegionInfo regions;
       regions.recalculate(*s.function, s.dominators.get(), s.postDominators.get(), s.frontiers.get());
       return sumOverBlocks(*s.function, check, [&](BasicBlock *b) { return regions[b] ? regions[b]->getDepth() : 0; });
     }},
    {"queries",
     [](Subject &s, bool) -> uint64_t {
       return count_if(s.queries, [&](auto &pair) { return s.dominators->dominates(pair.first, pair.second); });
     }},
    {"well-defined",
     [](Subject &s, bool) {
       return countResults(*s.function, [](Instruction *i) { return isGuaranteedNotToBeUndefOrPoison(i); });
     }},
    {"speculatable",
     [](Subject &s, bool) {
       return countResults(*s.function, [](Instruction *i) { return isSafeToSpeculativelyExecute(i); });
     }},
};

Analysis analysisNamed(StringRef what) {
  for (const auto &[name, analysis] : analyses)
    if (name == what) return analysis;
  report_fatal_error("no analysis is called " + what, false);
}

// The file holds the number of blocks, then for each its number of successors and those.
std::unique_ptr<Module> buildGraph(const std::string &path, LLVMContext &context) {
  auto module = std::make_unique<Module>("graph", context);
  IRBuilder<> builder(context);
  auto *type = FunctionType::get(builder.getVoidTy(), {builder.getInt1Ty(), builder.getInt32Ty()}, false);
  Function *function = Function::Create(type, Function::ExternalLinkage, "f", *module);
  std::ifstream file(path);
  auto number = [&] { return *std::istream_iterator<size_t>(file); };
  std::vector<BasicBlock *> blocks(number());
  for (BasicBlock *&block : blocks) block = BasicBlock::Create(context, "", function);
  for (BasicBlock *block : blocks) {
    builder.SetInsertPoint(block);
    std::vector<BasicBlock *> targets(number());
    for (BasicBlock *&target : targets) target = blocks.at(number());
    if (targets.empty()) {
      builder.CreateRetVoid();
    } else if (targets.size() == 1) {
      builder.CreateBr(targets[0]);
    } else if (targets.size() == 2) {
      builder.CreateCondBr(function->getArg(0), targets[0], targets[1]);
    } else {
      SwitchInst *choice = builder.CreateSwitch(function->getArg(1), targets[0], targets.size());
      for (size_t slot = 1; slot < targets.size(); ++slot) choice->addCase(builder.getInt32(slot), targets[slot]);
    }
  }
  return module;
}

int64_t heapBytes() {
  struct mallinfo2 info = mallinfo2();
  return static_cast<int64_t>(info.uordblks + info.hblkhd);
}

int64_t statusBytes(const std::string &key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) continue;
  int64_t kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

struct Peer {
  LLVMContext context;
  std::vector<std::unique_ptr<Module>> modules;
  std::vector<Subject> subjects;

  void adopt(std::unique_ptr<Module> module) {
    for (Function &function : *module)
      if (!function.isDeclaration()) subjects.emplace_back(&function);
    modules.push_back(std::move(module));
  }

  void prepare(const std::string &what) {
    for (Subject &subject : subjects) subject.prepare(what);
  }

  // Returns the nanoseconds taken and the checksum.
  std::pair<int64_t, uint64_t> run(const std::string &what, int repeats, bool check) {
    Analysis analysis = analysisNamed(what);
    prepare(what);
    uint64_t sum = 0;
    auto start = std::chrono::steady_clock::now();
    for (Subject &subject : subjects)
      for (int repeat = 0; repeat < repeats; ++repeat) sum += analysis(subject, check);
    return {std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count(), sum};
  }

  void printVerdicts(bool wellDefined) {
    for (Subject &subject : subjects)
      for (Instruction &i : instructions(*subject.function))
        if (!i.getType()->isVoidTy())
          std::cout << ' ' << (wellDefined ? isGuaranteedNotToBeUndefOrPoison(&i) : isSafeToSpeculativelyExecute(&i));
  }

  void answer(const std::string &verb) {
    std::string word;
    int number = 0;
    if (verb == "load" || verb == "graph") std::getline(std::cin >> std::ws, word);
    else if (verb == "check" || verb == "verdicts") std::cin >> word;
    else std::cin >> word >> number;

    if (verb == "load") {
      SMDiagnostic error;
      int64_t before = heapBytes();
      auto module = parseIRFile(word, error, context);
      if (!module) report_fatal_error(Twine(word) + ": " + error.getMessage(), false);
      std::cout << heapBytes() - before;
      adopt(std::move(module));
    } else if (verb == "graph") {
      subjects.clear();
      adopt(buildGraph(word, context));
      std::cout << 0;
    } else if (verb == "check") {
      std::cout << run(word, 1, true).second;
    } else if (verb == "verdicts") {
      printVerdicts(word == "well-defined");
    } else if (verb == "time") {
      std::cout << run(word, number, false).first;
    } else {
      alarm(number);
      prepare(word);
      malloc_trim(0);
      std::ofstream("/proc/self/clear_refs") << "5"; // Starts the high-water mark afresh.
      int64_t before = statusBytes("VmRSS:");
      alarm(number);
      int64_t nanoseconds = run(word, 1, false).first;
      alarm(0);
      std::cout << nanoseconds << ' ' << std::max<int64_t>(0, statusBytes("VmHWM:") - before);
    }
    std::cout << '\n' << std::flush;
  }
};

} // namespace

int main() {
  Peer peer;
  for (std::string verb; std::cin >> verb;) peer.answer(verb);
  _exit(0); // Taking a million blocks apart would only waste time.
}
