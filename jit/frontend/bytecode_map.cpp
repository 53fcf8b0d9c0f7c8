// Decodes a method, checks its branch targets and locals, and solves the liveness of locals on demand.
#include <mda/jit/frontend/bytecode_map.h>

#include <fmt/core.h>

namespace mda::jit::ir {
namespace {

// Instructions times locals, in words. It allows 8,000 locals in the longest method.
constexpr size_t most_liveness_words = size_t{1} << 23;

bool unite(uint64_t* into, const uint64_t* from, size_t words) {
  uint64_t added = 0;
  for (size_t i = 0; i < words; ++i) {
    added |= from[i] & ~into[i];
    into[i] |= from[i];
  }
  return added != 0;
}

uint64_t bit_of(uint32_t slot) { return uint64_t{1} << slot % 64; }

}  // namespace

VerifyFailure::VerifyFailure(uint32_t bci, std::string_view problem)
    : BadInput(fmt::format("{} at bci {}", problem, bci)) {}

BytecodeMap::BytecodeMap(const JavaMethod& method, std::pmr::memory_resource* arena)
    : code_(method.code),
      words_(code_.max_locals / 64 + 1),
      instructions_(arena),
      facts_(code_.bytes.size() + 1, arena),
      return_points_(arena),
      live_(arena),
      live_in_handlers_(arena),
      written_(arena) {
  if (code_.bytes.empty()) throw VerifyFailure(0, "no instructions");
  instructions_.reserve(code_.bytes.size() * 2 / 3 + 1);
  for (const Instruction& instruction : Instructions{code_.bytes}) {
    facts_[instruction.bci].index = static_cast<uint16_t>(instructions_.size());
    facts_[instruction.bci].starts_instruction = true;
    instructions_.push_back(instruction);
    if (opcode_info(instruction.opcode).flow == Flow::jsr) return_points_.push_back(instruction.next());
    if (const LocalUse local = local_use(instruction);
        local && local.slot + slot_count(type_of_letter(local.type)) > code_.max_locals)
      throw VerifyFailure(instruction.bci, "local variable index out of range");
  }
  if (instructions_.size() * words_ > most_liveness_words)
    throw Unsupported("a method of this length with so many locals");
  for (const Instruction& instruction : instructions_) {
    if (opcode_info(instruction.opcode).flow == Flow::next && instruction.next() < code_.bytes.size()) continue;
    for_each_successor(instruction, [&](uint32_t target) { mark_target(instruction.bci, target); });
    facts_[instruction.next()].starts_block = true;
  }
  read_handlers();
  if (!return_points_.empty()) refuse_recursive_subroutines();
}

void BytecodeMap::mark_target(uint32_t from, uint32_t target) {
  if (target >= code_.bytes.size()) throw VerifyFailure(from, "control leaves the method's code");
  if (!facts_[target].starts_instruction) throw VerifyFailure(from, "branch into the middle of an instruction");
  facts_[target].starts_block = true;
  if (target <= from) facts_[target].loop_end = static_cast<uint16_t>(from);
}

void BytecodeMap::read_handlers() {
  for (size_t i = 0; i < code_.handler_count(); ++i) {
    const ExceptionHandler entry = code_.handler(i);
    if (!facts_[entry.start].starts_instruction || !facts_[entry.handler].starts_instruction ||
        (entry.end < code_.bytes.size() && !facts_[entry.end].starts_instruction))
      throw VerifyFailure(entry.start, "exception handler in the middle of an instruction");
    for (uint32_t bci = entry.start; bci < entry.end; ++bci) facts_[bci].has_handler = true;
  }
}

// An instruction belongs to the outermost subroutine that reaches it, since a jump may leave a subroutine for good.
void BytecodeMap::refuse_recursive_subroutines() const {
  struct Subroutine {
    uint32_t start;
    size_t caller;
  };
  std::vector<Subroutine> subroutines{{0, 0}};  // the first is the method's body
  std::vector<bool> reached(code_.bytes.size());
  // A handler belongs with the code that it covers.
  std::vector<bool> handler_found(code_.handler_count());
  for (size_t current = 0; current < subroutines.size(); ++current) {
    std::vector<uint32_t> work{subroutines[current].start};
    while (!work.empty()) {
      const uint32_t bci = work.back();
      work.pop_back();
      if (bci == reached.size() || reached[bci]) continue;
      reached[bci] = true;
      for (size_t i = 0; has_handler(bci) && i < code_.handler_count(); ++i) {
        if (const ExceptionHandler entry = code_.handler(i);
            entry.start <= bci && bci < entry.end && !handler_found[i]) {
          handler_found[i] = true;
          work.push_back(entry.handler);
        }
      }
      const Instruction& instruction = at(bci);
      if (opcode_info(instruction.opcode).flow == Flow::jsr) {
        for (size_t outer = current; outer != 0; outer = subroutines[outer].caller)
          if (subroutines[outer].start == instruction.target()) throw VerifyFailure(bci, "recursive subroutine");
        subroutines.push_back({instruction.target(), current});
        work.push_back(instruction.next());
      } else if (instruction.opcode != Opcode::ret) {
        for_each_successor(instruction, [&](uint32_t target) { work.push_back(target); });
      }
    }
  }
}

const Instruction& BytecodeMap::last_of_block(uint32_t bci) const {
  const Instruction* instruction = &at(bci);
  while (!starts_block(instruction->next())) ++instruction;
  return *instruction;
}

bool BytecodeMap::spread_from_handlers() {
  bool changed = false;
  for (size_t i = 0; i < code_.handler_count(); ++i) {
    const ExceptionHandler entry = code_.handler(i);
    for (uint32_t bci = entry.start; bci < entry.end; bci = at(bci).next()) {
      unite(row(live_in_handlers_, bci), row(live_, entry.handler), words_);
      changed |= unite(row(live_, bci), row(live_, entry.handler), words_);
    }
  }
  return changed;
}

// Takes the index of the block's last instruction. Returns its first, and whether more is now live there.
std::pair<const Instruction*, bool> BytecodeMap::update_block(size_t last, List<uint64_t>& set) {
  const Instruction* instruction = &instructions_[last];
  std::fill(set.begin(), set.end(), 0);
  for_each_successor(*instruction, [&](uint32_t target) { unite(set.data(), row(live_, target), words_); });
  for (;; --instruction) {
    const LocalUse local = local_use(*instruction);
    if (local.writes) set[local.slot / 64] &= ~bit_of(local.slot);
    if (local.reads) set[local.slot / 64] |= bit_of(local.slot);
    uint64_t* known = row(live_, instruction->bci);
    const bool grew = unite(known, set.data(), words_);
    if (instruction->bci == 0 || starts_block(instruction->bci)) return {instruction, grew};
    unite(set.data(), known, words_);
  }
}

// One sweep backwards, then only the blocks whose successors have changed. Those come outer loops first, which settles
// a nest in one more visit to each block, where sweeps would take one for each level.
void BytecodeMap::solve_liveness() {
  const auto arena = live_.get_allocator();
  live_.resize(instructions_.size() * words_);
  if (code_.handler_count() != 0) live_in_handlers_.resize(live_.size());
  struct Edge {
    uint32_t from, next;  // the index of an instruction, and of another edge to the same target
  };
  List<Edge> edges(1, arena);
  edges.reserve(instructions_.size());
  List<uint32_t> last_edge_to(instructions_.size(), arena), stale(arena);
  List<uint64_t> set(words_, arena);
  const auto update = [&](uint32_t last) {
    const auto [first, grew] = update_block(last, set);
    for (uint32_t i = grew ? last_edge_to[facts_[first->bci].index] : 0; i != 0; i = edges[i].next)
      stale.push_back(edges[i].from);
    return facts_[first->bci].index;
  };
  do {
    // Edges are noted as the sweep goes, so a block that it has yet to reach is never stale.
    edges.resize(1);
    std::fill(last_edge_to.begin(), last_edge_to.end(), 0);
    for (auto end = static_cast<uint32_t>(instructions_.size()); end != 0;) {
      const uint32_t last = end - 1;
      for_each_successor(instructions_[last], [&](uint32_t target) {
        uint32_t& latest = last_edge_to[facts_[target].index];
        edges.push_back({last, std::exchange(latest, static_cast<uint32_t>(edges.size()))});
      });
      end = update(last);
    }
    while (!stale.empty()) {
      const uint32_t last = stale.back();
      stale.pop_back();
      update(last);
    }
  } while (spread_from_handlers());
}

BytecodeMap::Locals BytecodeMap::live(uint32_t bci) {
  if (live_.empty()) solve_liveness();
  return {row(live_, bci), words_};
}

BytecodeMap::Locals BytecodeMap::live_in_handlers(uint32_t bci) {
  if (live_.empty()) solve_liveness();
  return {row(live_in_handlers_, bci), words_};
}

// Inner loops come first, so that the loops around them can pass over them.
void BytecodeMap::find_written_locals() {
  written_.resize(instructions_.size() * words_);
  for (size_t i = instructions_.size(); i-- > 0;) {
    const uint32_t header = instructions_[i].bci, end = facts_[header].loop_end;
    uint64_t* written = row(written_, header);
    for (uint32_t bci = header; bci < end;) {
      if (const uint32_t inner_end = facts_[bci].loop_end; bci != header && bci < inner_end && inner_end <= end) {
        unite(written, row(written_, std::exchange(bci, inner_end)), words_);
        continue;
      }
      if (const LocalUse local = local_use(at(bci)); local.writes) written[local.slot / 64] |= bit_of(local.slot);
      bci = at(bci).next();
    }
  }
}

BytecodeMap::Locals BytecodeMap::written_in_loop(uint32_t header) {
  if (written_.empty()) find_written_locals();
  return {row(written_, header), words_};
}

}  // namespace mda::jit::ir
