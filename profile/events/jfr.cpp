// The JFR chunk format, version 2.1: a header, the events, one checkpoint with the constant pools, and metadata that
// describes every type, so that a reader needs to know none of them.
#include <mda/layout/class_names.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/support/files.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <utility>

namespace mda {
namespace {

class JfrBytes {
 public:
  JfrBytes& byte(uint8_t value) {
    bytes_.push_back(value);
    return *this;
  }
  JfrBytes& big_endian(uint64_t value, int size) {
    while (size-- > 0) byte(static_cast<uint8_t>(value >> (8 * size)));
    return *this;
  }
  // LEB128, except that a ninth byte holds eight bits.
  JfrBytes& number(uint64_t value) {
    for (int i = 0; i < 8 && value >= 0x80; ++i, value >>= 7) byte(static_cast<uint8_t>(value | 0x80));
    return byte(static_cast<uint8_t>(value));
  }
  JfrBytes& text(std::string_view value) {
    constexpr uint8_t utf8 = 3;
    byte(utf8).number(value.size());
    bytes_.insert(bytes_.end(), value.begin(), value.end());
    return *this;
  }
  JfrBytes& append(const JfrBytes& other) {
    bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
    return *this;
  }
  // An event opens with a size that includes the size itself.
  JfrBytes& event(const JfrBytes& body) {
    size_t width = 1;
    while ((body.size() + width) >> (7 * width) != 0) ++width;
    return number(body.size() + width).append(body);
  }

  size_t size() const { return bytes_.size(); }
  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

// The format fixes the first two ids.
enum class JfrId : uint8_t {
  metadata,
  checkpoint,
  compilation,
  failure,
  deoptimization,
  boolean,
  int16,
  int32,
  int64,
  string,
  thread,
  java_class,
  method,
  label,
  category,
  content_type,
  timestamp,
  timespan,
  data_amount,
  is_unsigned,
};

JfrBytes jfr_record(JfrId type) { return std::move(JfrBytes{}.number(static_cast<uint64_t>(type))); }

struct JfrElement {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<JfrElement> children;
};

std::string jfr_id_text(JfrId id) { return std::to_string(static_cast<int>(id)); }

JfrElement jfr_annotation(JfrId type, const char* value = nullptr) {
  JfrElement element{"annotation", {{"class", jfr_id_text(type)}}, {}};
  if (value != nullptr) element.attributes.emplace_back("value", value);
  return element;
}

JfrElement jfr_field(const char* name, JfrId type, const char* label, std::vector<JfrElement> annotations = {}) {
  JfrElement element{"field", {{"name", name}, {"class", jfr_id_text(type)}}, std::move(annotations)};
  if (type == JfrId::thread || type == JfrId::java_class || type == JfrId::method)
    element.attributes.emplace_back("constantPool", "true");
  if (label != nullptr) element.children.push_back(jfr_annotation(JfrId::label, label));
  return element;
}

JfrElement jfr_type(JfrId id, const char* name, std::vector<JfrElement> members = {}, const char* super = nullptr) {
  JfrElement element{"class", {{"name", name}, {"id", jfr_id_text(id)}}, std::move(members)};
  if (super != nullptr) element.attributes.emplace_back("superType", super);
  return element;
}

JfrElement jfr_event_type(JfrId id, const char* name, const char* label, std::vector<JfrElement> fields) {
  JfrElement category = jfr_annotation(JfrId::category);
  category.attributes.emplace_back("value-0", "Java Virtual Machine");
  category.attributes.emplace_back("value-1", "Compiler");
  fields.push_back(std::move(category));
  fields.push_back(jfr_annotation(JfrId::label, label));
  return jfr_type(id, name, std::move(fields), "jdk.jfr.Event");
}

// Fields are listed in the order in which JfrChunk writes them.
JfrElement jfr_metadata() {
  using enum JfrId;
  const char* const annotation = "java.lang.annotation.Annotation";
  const JfrElement value = jfr_field("value", string, nullptr);
  JfrElement values = value;
  values.attributes.emplace_back("dimension", "1");
  const JfrElement content = jfr_annotation(content_type);
  const JfrElement no_sign = jfr_annotation(is_unsigned);
  const JfrElement in_bytes = jfr_annotation(data_amount, "BYTES");
  const JfrElement start_time = jfr_field("startTime", int64, "Start Time", {jfr_annotation(timestamp, "TICKS")});
  const JfrElement event_thread = jfr_field("eventThread", thread, "Event Thread");
  const JfrElement compile_id = jfr_field("compileId", int32, "Compilation Identifier", {no_sign});
  const JfrElement compiler = jfr_field("compiler", string, "Compiler");
  const JfrElement in_method = jfr_field("method", method, "Method");
  const JfrElement name = jfr_field("name", string, "Name");

  std::vector<JfrElement> types{
      jfr_type(boolean, "boolean"),
      jfr_type(int16, "short"),
      jfr_type(int32, "int"),
      jfr_type(int64, "long"),
      jfr_type(string, "java.lang.String"),
      jfr_type(label, "jdk.jfr.Label", {value}, annotation),
      jfr_type(category, "jdk.jfr.Category", {values}, annotation),
      jfr_type(content_type, "jdk.jfr.ContentType", {}, annotation),
      jfr_type(timestamp, "jdk.jfr.Timestamp", {value, content}, annotation),
      jfr_type(timespan, "jdk.jfr.Timespan", {value, content}, annotation),
      jfr_type(data_amount, "jdk.jfr.DataAmount", {value, content}, annotation),
      jfr_type(is_unsigned, "jdk.jfr.Unsigned", {content}, annotation),
      jfr_type(thread, "java.lang.Thread",
               {jfr_field("javaName", string, "Java Thread Name"), jfr_field("javaThreadId", int64, "Java Thread Id")}),
      jfr_type(java_class, "java.lang.Class", {name}),
      jfr_type(method, "jdk.types.Method",
               {jfr_field("type", java_class, "Type"), name, jfr_field("descriptor", string, "Descriptor")}),
      jfr_event_type(
          compilation, "jdk.Compilation", "Compilation",
          {start_time, jfr_field("duration", int64, "Duration", {jfr_annotation(timespan, "TICKS")}), event_thread,
           compile_id, compiler, in_method, jfr_field("compileLevel", int16, "Compilation Level", {no_sign}),
           jfr_field("succeded", boolean, "Succeeded"),  // the JDK's spelling
           jfr_field("isOsr", boolean, "On Stack Replacement"),
           jfr_field("codeSize", int64, "Compiled Code Size", {no_sign, in_bytes}),
           jfr_field("inlinedBytes", int64, "Inlined Code Size", {no_sign, in_bytes})}),
      jfr_event_type(failure, "jdk.CompilationFailure", "Compilation Failure",
                     {start_time, event_thread, jfr_field("failureMessage", string, "Failure Message"), compile_id}),
      jfr_event_type(
          deoptimization, "jdk.Deoptimization", "Deoptimization",
          {start_time, event_thread, compile_id, compiler, in_method, jfr_field("lineNumber", int32, "Line Number"),
           jfr_field("bci", int32, "Bytecode Index"), jfr_field("instruction", string, "Instruction"),
           jfr_field("reason", string, "Reason"), jfr_field("action", string, "Action")}),
  };
  return {"root", {}, {{"metadata", {}, std::move(types)}, {"region", {{"locale", "en"}, {"gmtOffset", "0"}}, {}}}};
}

// Values that are written once and referred to by number.
template <class Key>
struct JfrPool {
  uint64_t first_id;
  std::map<Key, uint64_t> ids;
  JfrBytes entries;

  // `write(id, entries)` is called for a key not seen before.
  template <class Write>
  uint64_t intern(const Key& key, Write write) {
    const auto [entry, is_new] = ids.try_emplace(key, first_id + ids.size());
    if (is_new) write(entry->second, entries);
    return entry->second;
  }
};

void write_jfr_element(const JfrElement& element, JfrPool<std::string>& strings, JfrBytes& out) {
  const auto write_string = [&](const std::string& text) {
    out.number(strings.intern(text, [&](uint64_t, JfrBytes& entries) { entries.text(text); }));
  };
  write_string(element.name);
  out.number(element.attributes.size());
  for (const auto& [key, value] : element.attributes) {
    write_string(key);
    write_string(value);
  }
  out.number(element.children.size());
  for (const JfrElement& child : element.children) write_jfr_element(child, strings, out);
}

// A tick is a nanosecond, and tick 0 is the start of the chunk.
class JfrChunk {
 public:
  void add(const Compilation& event) {
    JfrBytes body = jfr_record(JfrId::compilation);
    constexpr uint64_t missing = uint64_t{1} << 63;  // which readers show as N/A
    body.number(event.start_ns).number(event.duration_ns).number(main_thread).number(event.compile_id);
    body.text(event.compiler).number(method_id(event.method)).number(event.level);
    body.byte(event.succeeded)
        .byte(event.is_osr())
        .number(event.code_size)
        .number(event.has_inlined_bytes ? event.inlined_bytes : missing);
    commit(body, event.start_ns + event.duration_ns);
  }
  void add(const CompilationFailure& event) {
    JfrBytes body = jfr_record(JfrId::failure);
    body.number(event.time_ns).number(main_thread).text(event.message).number(event.compile_id);
    commit(body, event.time_ns);
  }
  void add(const Deoptimization& event) {
    constexpr auto no_line = static_cast<uint32_t>(-1);
    JfrBytes body = jfr_record(JfrId::deoptimization);
    body.number(event.time_ns).number(main_thread).number(event.compile_id).text(event.compiler);
    body.number(method_id(event.site.method)).number(event.site.line.value_or(no_line)).number(event.site.bci);
    body.text(event.instruction).text(event.reason).text(event.action);
    commit(body, event.time_ns);
  }

  std::vector<uint8_t> finish(uint64_t start_epoch_ns) {
    constexpr size_t header_size = 68;
    constexpr uint64_t ticks_per_second = 1'000'000'000;
    constexpr uint64_t compressed_integers = 1, final_chunk = 2;
    const size_t checkpoint_at = header_size + body_.size();
    body_.event(checkpoint());
    const size_t metadata_at = header_size + body_.size();
    body_.event(metadata());

    JfrBytes chunk;
    chunk.byte('F').byte('L').byte('R').byte(0).big_endian(2, 2).big_endian(1, 2);
    chunk.big_endian(header_size + body_.size(), 8).big_endian(checkpoint_at, 8).big_endian(metadata_at, 8);
    chunk.big_endian(start_epoch_ns, 8).big_endian(end_ns_, 8).big_endian(0, 8).big_endian(ticks_per_second, 8);
    return chunk.big_endian(compressed_integers | final_chunk, 4).append(body_).take();
  }

 private:
  static constexpr uint64_t main_thread = 1;

  void commit(const JfrBytes& event, uint64_t end_ns) {
    body_.event(event);
    end_ns_ = std::max(end_ns_, end_ns);
  }

  uint64_t method_id(const MethodRef& method) {
    return methods_.intern(method, [&](uint64_t id, JfrBytes& entries) {
      const std::string internal_name = slashed(method.class_name);
      const uint64_t class_id =
          classes_.intern(internal_name, [&](uint64_t key, JfrBytes& out) { out.number(key).text(internal_name); });
      // The JDK's printer fails on a descriptor without parentheses, which a VM that is no JVM may have.
      const bool is_java = method.descriptor.starts_with('(') && method.descriptor.find(')') != std::string::npos;
      entries.number(id).number(class_id).text(method.name).text(is_java ? method.descriptor : "()");
    });
  }

  JfrBytes checkpoint() const {
    const bool has_methods = !methods_.ids.empty();  // a reader refuses an empty pool
    JfrBytes out = jfr_record(JfrId::checkpoint);
    out.number(end_ns_).number(0).number(0).byte(0);  // time, duration, no earlier checkpoint, no flags
    out.number(has_methods ? 3 : 1);
    out.append(jfr_record(JfrId::thread)).number(1).number(main_thread).text("main").number(main_thread);
    if (has_methods) {
      out.append(jfr_record(JfrId::java_class)).number(classes_.ids.size()).append(classes_.entries);
      out.append(jfr_record(JfrId::method)).number(methods_.ids.size()).append(methods_.entries);
    }
    return out;
  }

  JfrBytes metadata() const {
    JfrPool<std::string> strings{0, {}, {}};
    JfrBytes tree;
    write_jfr_element(jfr_metadata(), strings, tree);
    JfrBytes out = jfr_record(JfrId::metadata);
    out.number(end_ns_).number(0).number(1);  // time, duration, revision
    out.number(strings.ids.size()).append(strings.entries).append(tree);
    return out;
  }

  JfrBytes body_;
  JfrPool<MethodRef> methods_{1, {}, {}};  // 0 is null
  JfrPool<std::string> classes_{1, {}, {}};
  uint64_t end_ns_ = 0;
};

}  // namespace

std::vector<uint8_t> encode_jfr(const CompilerEvents& events) {
  JfrChunk chunk;
  for (const auto& event : events.compilations) chunk.add(event);
  for (const auto& event : events.failures) chunk.add(event);
  for (const auto& event : events.deoptimizations) chunk.add(event);
  return chunk.finish(events.start_epoch_ns);
}

void write_jfr(const CompilerEvents& events, const std::string& path) { write_file(path, as_text(encode_jfr(events))); }

}  // namespace mda
