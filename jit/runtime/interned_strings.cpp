// The table of interned strings, which keeps none of them alive.
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/runtime/strings.h>

namespace mda::jit {
namespace {

std::string_view bytes_of(const String& string) {
  return {string.value->data<char>(), static_cast<size_t>(string.value->length)};
}

// Under the VM's lock.
class InternedStrings final : public WeakTable {
 public:
  String* find(std::string_view bytes, String::Coder coder) const {
    for (auto [entry, end] = by_hash_.equal_range(hash_(bytes)); entry != end; ++entry)
      if (entry->second->coder == coder && bytes_of(*entry->second) == bytes) return entry->second;
    return nullptr;
  }

  String* add(String* string) {
    if (!std::exchange(is_swept_, true)) runtime().heap().add_weak_table(*this);
    return recent_.emplace_back(&*by_hash_.emplace(hash_(bytes_of(*string)), string))->second;
  }

  void sweep(bool whole, const FateOf& fate_of) override {
    if (whole) {
      recent_.clear();
      for (Entry& entry : by_hash_) recent_.push_back(&entry);
    }
    std::erase_if(recent_, [&](Entry* entry) {
      const Fate fate = fate_of(entry->second);
      entry->second = static_cast<String*>(fate.object);
      if (fate.object != nullptr) return !fate.is_young;
      auto place = by_hash_.find(entry->first);
      while (&*place != entry) ++place;
      by_hash_.erase(place);
      return true;
    });
  }

 private:
  using Entry = std::pair<const size_t, String*>;

  std::hash<std::string_view> hash_;
  std::unordered_multimap<size_t, String*> by_hash_;
  std::vector<Entry*> recent_;  // all that may be young
  bool is_swept_ = false;
};

InternedStrings& interned_strings() {
  static InternedStrings& table = *new InternedStrings;  // never destroyed: the process ends sooner without
  return table;
}

}  // namespace

String* intern(String* string) {
  const VmLock lock;
  String* known = interned_strings().find(bytes_of(*string), string->coder);
  return known != nullptr ? known : interned_strings().add(string);
}

String* intern(std::string_view utf8) {
  const VmLock lock;
  if (!is_ascii(utf8)) return intern(new_string(utf8));
  String* known = interned_strings().find(utf8, String::latin1);
  return known != nullptr ? known : interned_strings().add(new_string(utf8, String::latin1));
}

}  // namespace mda::jit
