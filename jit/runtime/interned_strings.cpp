// The table of interned strings, which keeps none of them alive.
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/runtime/strings.h>

#include <unordered_set>

namespace mda::jit {
namespace {

struct Text {
  Text(std::string_view text, String::Coder text_coder)
      : bytes(text), coder(text_coder), hash(std::hash<std::string_view>{}(text)) {}
  explicit Text(const String& string) : Text(bytes_of(string), string.coder) {}
  static std::string_view bytes_of(const String& string) {
    return {string.value->data<char>(), static_cast<size_t>(string.value->length)};
  }

  std::string_view bytes;
  String::Coder coder;
  size_t hash;
};

// Under the VM's lock.
class InternedStrings final : public WeakTable {
 public:
  String* find(const Text& text) const {
    const auto found = entries_.find(text);
    return found != entries_.end() ? found->string : nullptr;
  }

  String* add(String* string, size_t hash) {
    constexpr size_t first_strings = 1 << 10, usual_strings = 16 << 10;
    if (!std::exchange(is_swept_, true)) runtime().heap().add_weak_table(*this);
    if (entries_.size() == first_strings) entries_.reserve(usual_strings);
    entries_.insert(recent_.emplace_back(Entry{hash, string}));
    return string;
  }

  void sweep(bool whole, const FateOf& fate_of) override {
    if (whole) recent_.assign(entries_.begin(), entries_.end());
    std::erase_if(recent_, [&](Entry& entry) {
      const Fate fate = fate_of(entry.string);
      if (fate.object == nullptr) return entries_.erase(entries_.find(entry)), true;
      if (fate.object != entry.string) entry.string = entries_.find(entry)->string = static_cast<String*>(fate.object);
      return !fate.is_young;
    });
  }

 private:
  struct Entry {
    size_t hash;
    mutable String* string;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& a, const Entry& b) const { return a.hash == b.hash && a.string == b.string; }
    bool operator()(const Text& text, const Entry& entry) const {
      return entry.hash == text.hash && entry.string->coder == text.coder &&
             Text::bytes_of(*entry.string) == text.bytes;
    }
  };

  // With chains, since a program may intern what its clients send, and open addressing suffers more from collisions.
  std::unordered_set<Entry, Hash, Equal> entries_;
  std::vector<Entry> recent_;  // all that may be young
  bool is_swept_ = false;
};

InternedStrings& interned_strings() {
  static InternedStrings& table = *new InternedStrings;  // never destroyed: the process ends sooner without
  return table;
}

}  // namespace

String* intern(String* string) {
  const VmLock lock;
  const Text text{*string};
  String* known = interned_strings().find(text);
  return known != nullptr ? known : interned_strings().add(string, text.hash);
}

String* intern(std::string_view utf8) {
  if (!is_ascii(utf8)) return intern(new_string(utf8));
  const VmLock lock;
  const Text text{utf8, String::latin1};
  String* known = interned_strings().find(text);
  return known != nullptr ? known : interned_strings().add(new_string(utf8, String::latin1), text.hash);
}

}  // namespace mda::jit
