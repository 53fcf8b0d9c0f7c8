// Converts between EventSections and its tables in snapshot.fbs.
#include <mda/profile/snapshot/event_packing.h>
#include <snapshot_generated.h>

namespace mda {
namespace {

// Each part is made in a statement of its own, so that every compiler writes the same file.
class EventPacker {
 public:
  template <class Table>
  using Offset = flatbuffers::Offset<Table>;

  explicit EventPacker(flatbuffers::FlatBufferBuilder& out) : out_(out) {}

  Offset<schema::EventSections> pack(const EventSections& from) {
    const auto compiler = maybe(from.compiler);
    const auto allocations = maybe(from.allocations);
    return schema::CreateEventSections(out_, compiler, allocations, maybe(from.specializations));
  }

 private:
  Offset<flatbuffers::String> pack(const std::string& from) { return out_.CreateString(from); }

  Offset<schema::MethodRef> pack(const MethodRef& from) {
    const auto class_name = pack(from.class_name);
    const auto name = pack(from.name);
    return schema::CreateMethodRef(out_, class_name, name, pack(from.descriptor));
  }
  Offset<schema::CodeSite> pack(const CodeSite& from) {
    return schema::CreateCodeSite(out_, pack(from.method), from.bci, from.line);
  }

  Offset<schema::Compilation> pack(const Compilation& from) {
    const auto method = pack(from.method);
    const ContinuationEntry entry = from.continuation.value_or(ContinuationEntry{});
    return schema::CreateCompilation(
        out_, from.compile_id, method, pack(from.compiler), from.level, from.succeeded, from.osr_bci, from.code_size,
        from.inlined_bytes, from.start_ns, from.duration_ns, static_cast<uint8_t>(entry.cause),
        from.continuation ? std::optional{entry.bci} : std::nullopt, from.is_timed, from.has_inlined_bytes);
  }
  Offset<schema::CompilationFailure> pack(const CompilationFailure& from) {
    return schema::CreateCompilationFailure(out_, from.compile_id, pack(from.message), from.time_ns);
  }
  Offset<schema::Deoptimization> pack(const Deoptimization& from) {
    const auto compiler = pack(from.compiler);
    const auto site = pack(from.site);
    const auto instruction = pack(from.instruction);
    const auto reason = pack(from.reason);
    return schema::CreateDeoptimization(out_, from.compile_id, compiler, site, instruction, reason, pack(from.action),
                                        from.time_ns);
  }
  Offset<schema::CompilerEvents> pack(const CompilerEvents& from) {
    const auto compilations = list(from.compilations);
    const auto failures = list(from.failures);
    return schema::CreateCompilerEvents(out_, from.start_epoch_ns, compilations, failures, list(from.deoptimizations),
                                        from.dropped);
  }

  Offset<schema::SiteAllocations> pack(const SiteAllocations& from) {
    const auto site = pack(from.where.site);
    return schema::CreateSiteAllocations(out_, site, pack(from.where.type), from.count, from.bytes, from.unsized);
  }
  Offset<schema::AllocationProfile> pack(const AllocationProfile& from) {
    return schema::CreateAllocationProfile(out_, list(from.sites));
  }

  Offset<schema::SpecializedExecutions> pack(const SpecializedExecutions& from) {
    return schema::CreateSpecializedExecutions(out_, from.specialization, list(from.types), from.count);
  }
  Offset<schema::NodeKind> pack(const NodeKind& from) {
    const auto name = pack(from.name);
    return schema::CreateNodeKind(out_, name, list(from.specializations));
  }
  Offset<schema::SpecializedNode> pack(const SpecializedNode& from) {
    const auto site = pack(from.site);
    const auto target = maybe(from.target);
    return schema::CreateSpecializedNode(out_, from.kind, site, target, list(from.executions));
  }
  Offset<schema::SpecializationProfile> pack(const SpecializationProfile& from) {
    const auto kinds = list(from.kinds);
    return schema::CreateSpecializationProfile(out_, kinds, list(from.nodes));
  }

  template <class T>
  auto maybe(const std::optional<T>& from) -> decltype(pack(*from)) {
    return from ? pack(*from) : 0;
  }
  template <class T>
  auto list(const std::vector<T>& from) -> Offset<flatbuffers::Vector<decltype(pack(from[0]))>> {
    return pack_tables(out_, from, [&](const T& each) { return pack(each); });
  }

  flatbuffers::FlatBufferBuilder& out_;
};

class EventUnpacker {
 public:
  explicit EventUnpacker(Unpacker& in) : in_(in) {}

  EventSections unpack(const schema::EventSections& from) {
    return {maybe(from.compiler()), maybe(from.allocations()), maybe(from.specializations())};
  }

 private:
  MethodRef unpack(const schema::MethodRef& from) {
    return {in_.text(from.class_name()), in_.text(from.name()), in_.text(from.descriptor())};
  }
  CodeSite unpack(const schema::CodeSite& from) { return {unpack(*from.method()), from.bci(), from.line()}; }

  Compilation unpack(const schema::Compilation& from) {
    std::optional<ContinuationEntry> continuation;
    if (const auto bci = from.continuation_bci())
      continuation = {ContinuationEntry::Cause{from.continuation_cause()}, *bci};
    return {from.compile_id(), unpack(*from.method()), in_.text(from.compiler()), from.level(),    from.succeeded(),
            from.osr_bci(),    from.code_size(),       from.inlined_bytes(),      from.start_ns(), from.duration_ns(),
            continuation,      from.is_timed(),        from.has_inlined_bytes()};
  }
  CompilationFailure unpack(const schema::CompilationFailure& from) {
    return {from.compile_id(), in_.text(from.message()), from.time_ns()};
  }
  Deoptimization unpack(const schema::Deoptimization& from) {
    return {from.compile_id(),       in_.text(from.compiler()), unpack(*from.site()), in_.text(from.instruction()),
            in_.text(from.reason()), in_.text(from.action()),   from.time_ns()};
  }
  CompilerEvents unpack(const schema::CompilerEvents& from) {
    return {from.start_epoch_ns(), list(from.compilations()), list(from.failures()), list(from.deoptimizations()),
            from.dropped()};
  }

  SiteAllocations unpack(const schema::SiteAllocations& from) {
    return {{unpack(*from.site()), in_.text(from.type())}, from.count(), from.bytes(), from.unsized()};
  }
  AllocationProfile unpack(const schema::AllocationProfile& from) { return {list(from.sites())}; }

  SpecializedExecutions unpack(const schema::SpecializedExecutions& from) {
    return {from.specialization(), in_.texts(from.types()), from.count()};
  }
  NodeKind unpack(const schema::NodeKind& from) { return {in_.text(from.name()), in_.texts(from.specializations())}; }
  SpecializedNode unpack(const schema::SpecializedNode& from) {
    return {from.kind(), unpack(*from.site()), maybe(from.target()), list(from.executions())};
  }
  SpecializationProfile unpack(const schema::SpecializationProfile& from) {
    SpecializationProfile profile{list(from.kinds()), list(from.nodes())};
    for (const SpecializedNode& node : profile.nodes) {
      if (node.kind >= profile.kinds.size()) throw BadInput("the snapshot is damaged: a node is of no known kind");
      for (const SpecializedExecutions& each : node.executions)
        if (each.specialization >= profile.kinds[node.kind].specializations.size())
          throw BadInput("the snapshot is damaged: a node ran a specialization that its kind lacks");
    }
    return profile;
  }

  template <class Table>
  auto maybe(const Table* from) -> std::optional<decltype(unpack(*from))> {
    if (from == nullptr) return std::nullopt;
    return unpack(*from);
  }
  template <class Table>
  auto list(const flatbuffers::Vector<flatbuffers::Offset<Table>>* from)
      -> std::vector<decltype(unpack(*from->Get(0)))> {
    return in_.list(from, [&](const Table* each) { return unpack(*each); });
  }

  Unpacker& in_;
};

}  // namespace

flatbuffers::Offset<schema::EventSections> pack_events(flatbuffers::FlatBufferBuilder& out,
                                                       const EventSections& events) {
  return EventPacker{out}.pack(events);
}

EventSections unpack_events(Unpacker& in, const schema::EventSections* from) {
  return from == nullptr ? EventSections{} : EventUnpacker{in}.unpack(*from);
}

}  // namespace mda
