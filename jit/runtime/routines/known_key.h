// A copy of a cipher's key, by which its schedule is found again.
#pragma once

#include <mda/jit/runtime/routines/evp_ciphers.h>

#include <cstring>

namespace mda::jit {

class KnownKey {
 public:
  ~KnownKey() { explicit_bzero(words_, sizeof words_); }

  void set(CipherKey key) { std::memcpy(words_, key.data(), size_ = key.size()); }

  // Its time does not tell where two keys differ.
  bool is(CipherKey key) const {
    uint64_t different = size_ ^ key.size();
    for (size_t i = 0; i < key.size() / sizeof different; ++i) {
      uint64_t word;
      std::memcpy(&word, &key[i * sizeof word], sizeof word);
      different |= word ^ words_[i];
    }
    return different == 0;
  }

 private:
  uint64_t words_[4] = {};
  size_t size_ = 0;
};

}  // namespace mda::jit
