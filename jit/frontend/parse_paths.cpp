// The Parser's megamorphic calls, which go by what was sampled on their own path of inlined calls.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>

namespace mda::jit::ir {
namespace {

// Times the period of a call's notifications: a sample takes as long as a hundred dispatches.
constexpr uint32_t sample_period_factor = 16, longest_sample_period = 1U << 30;

// Moves some of the other calls to a row of their own.
void name_class(TypeProfile& types, Receiver row) {
  types.rows[types.size++] = row;
  types.recorded += row.count;
  *types.other -= row.count;
}

}  // namespace

// Until the whole path has samples, those of its longest inner part serve.
Speculation::Classes Parser::classes_on_path(JavaMethod& resolved, Node* receiver, Speculation::Classes classes) {
  PathKey key;
  const PathProfile* nearest = nullptr;
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    key.add(parser->method_, parser->bci_);
    const auto found = profile_->paths.find(key.hash);
    if (found != profile_->paths.end() && found->second.is_usable()) nearest = &found->second;
  }
  PathProfile& path = profile_->paths[key.hash];
  // Outside any caller the MDO has shown other classes on this very path.
  const bool may_guess = caller_ != nullptr && !path.has_missed() && allows(Guess::class_on_path);
  const TypeProfile common = nearest != nullptr ? nearest->common_classes() : classes.types;
  if (nearest != nullptr && may_guess && nearest->has_one_class()) return {common, 1, Guess::class_on_path};
  if (!path.is_settled())
    add_sampler(receiver, path, common.receivers().first(nearest != nullptr ? common.size : classes.tested), may_guess);
  if (nearest == nullptr) return classes;

  // A test that only saves the dispatch costs more than that where it is mispredicted.
  TypeProfile inlined{.other = common.total()};
  for (const Receiver& row : common.receivers()) {
    const JavaMethod* callee = try_select(*from_address<Klass>(row.klass), resolved);
    if (callee != nullptr && speculation_.should_inline(as_candidate(*callee)) == tiering::Inlining::yes)
      name_class(inlined, row);
  }
  // Counting code must tell the classes of the MDO's rows from the rest.
  for (const Receiver& row : classes.types.receivers())
    if (counts() && std::ranges::count(inlined.receivers(), row.klass, &Receiver::klass) == 0)
      name_class(inlined, {row.klass, nearest->count_of(row.klass)});
  return {inlined, inlined.size};
}

void Parser::add_sampler(Node* receiver, PathProfile& path, std::span<const Receiver> known, bool may_guess) {
  auto* sampler = graph_.data.make<Sampler>();
  sampler->path = &path;
  sampler->calls = graph_.edge_counters.make<uint64_t>();
  sampler->may_guess = may_guess;
  sampler->next_review = 2 * path.samples();
  for (size_t i = 0; i < std::min(known.size(), sampler->known.size()); ++i)
    sampler->known[i] = static_cast<uint32_t>(known[i].klass);
  const auto period = static_cast<uint32_t>(
      std::min<uint64_t>(uint64_t{build_.request.call_period} * sample_period_factor, longest_sample_period));
  Node* node = out_.append(Op::notify, Type::none, {out_.class_of(receiver)},
                           Notification{.counter = sampler->calls, .period = period, .sampler = sampler});
  // A loop that never ends must be able to leave for better code.
  const auto& entry = build_.request.continuation;
  out_.may_trap(node, TrapKind::sample,
                entry && entry->cause == Continuation::Cause::hot_loop ? resume_state() : nullptr);
}

}  // namespace mda::jit::ir
