// The state of a cipher stays in Java's objects, which may be copied, reset or dropped unseen. So libcrypto's contexts
// hold only the schedules of the keys that a thread has used last.
#include <endian.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/routines/aes.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <openssl/evp.h>

#include <array>
#include <cstring>

namespace mda::jit {
namespace {

struct Evp {
  const SharedLibrary library{MDA_LIBCRYPTO};
  MDA_IMPORT(library, OPENSSL_init_crypto);
  MDA_IMPORT(library, OSSL_LIB_CTX_new);
  MDA_IMPORT(library, EVP_CIPHER_fetch);
  MDA_IMPORT(library, EVP_CIPHER_CTX_new);
  MDA_IMPORT(library, EVP_CIPHER_CTX_free);
  MDA_IMPORT(library, EVP_CipherInit_ex2);
  MDA_IMPORT(library, EVP_Cipher);
  const EVP_CIPHER* ciphers[2][3] = {};  // by whether it chains, and by the key's size

  Evp() {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // other threads may still be running then
    // A context of its own, so that the machine's configuration of OpenSSL does not reach Java's ciphers.
    OSSL_LIB_CTX* own = OSSL_LIB_CTX_new();
    constexpr const char* names[2][3] = {{"AES-128-ECB", "AES-192-ECB", "AES-256-ECB"},
                                         {"AES-128-CBC", "AES-192-CBC", "AES-256-CBC"}};
    for (size_t chains = 0; chains < 2; ++chains)
      for (size_t size = 0; size < 3; ++size)
        ciphers[chains][size] = EVP_CIPHER_fetch(own, names[chains][size], nullptr);
  }
};

const Evp& evp() {
  static const Evp functions;
  return functions;
}

void require_of_libcrypto(bool succeeded) {
  if (!succeeded) throw Unsupported("OpenSSL's libcrypto failed at AES");
}

class KeySchedules {
 public:
  ~KeySchedules() {
    for (Schedule& schedule : schedules_) {
      if (schedule.context != nullptr) evp().EVP_CIPHER_CTX_free(schedule.context);
      explicit_bzero(schedule.key, sizeof schedule.key);
    }
  }

  EVP_CIPHER_CTX* of(AesKey key, AesDirection direction, bool chains) {
    const Use use{evp().ciphers[chains][key.size() / 8 - 2], direction};
    require_of_libcrypto(use.cipher != nullptr);
    for (const Schedule& schedule : schedules_)
      if (schedule.use == use && schedule.has(key)) return schedule.context;
    Schedule& oldest = schedules_[replaced_++ % schedules_.size()];
    if (oldest.context == nullptr) require_of_libcrypto((oldest.context = evp().EVP_CIPHER_CTX_new()) != nullptr);
    // Naming the cipher again would allocate it again.
    const EVP_CIPHER* changed = oldest.use.cipher != use.cipher ? use.cipher : nullptr;
    oldest.use = {};
    require_of_libcrypto(evp().EVP_CipherInit_ex2(oldest.context, changed, key.data(), nullptr,
                                                  static_cast<int>(direction), nullptr) == 1);
    std::memcpy(oldest.key, key.data(), key.size());
    oldest.use = use;
    return oldest.context;
  }

 private:
  struct Use {
    const EVP_CIPHER* cipher;
    AesDirection direction;
    bool operator==(const Use&) const = default;
  };
  struct Schedule {
    EVP_CIPHER_CTX* context;
    Use use;
    uint64_t key[4];

    // Its time does not tell where two keys differ.
    bool has(AesKey other) const {
      uint64_t different = 0;
      for (size_t i = 0; i < other.size() / 8; ++i) {
        uint64_t word;
        std::memcpy(&word, &other[8 * i], sizeof word);
        different |= word ^ key[i];
      }
      return different == 0;
    }
  };

  std::array<Schedule, 8> schedules_{};
  size_t replaced_ = 0;
};

EVP_CIPHER_CTX* context_for(AesKey key, AesDirection direction, bool chains) {
  thread_local KeySchedules schedules;
  return schedules.of(key, direction, chains);
}

void run_cipher(EVP_CIPHER_CTX* context, const uint8_t* in, uint8_t* out, size_t size) {
  require_of_libcrypto(size == 0 || evp().EVP_Cipher(context, out, in, static_cast<unsigned>(size)) > 0);
}

// Writes `count` successive values, and leaves the next in `counter`.
void write_counters(uint8_t* counter, uint8_t* blocks, size_t count) {
  uint64_t words[2];
  std::memcpy(words, counter, sizeof words);
  uint64_t high = words[0], low = be64toh(words[1]);
  const auto write = [&](uint8_t* block) {
    const uint64_t second = htobe64(low);
    std::memcpy(block, &high, sizeof high);
    std::memcpy(block + sizeof high, &second, sizeof second);
  };
  for (size_t i = 0; i < count; ++i) {
    write(blocks + i * aes_block_bytes);
    if (++low == 0) [[unlikely]]
      high = htobe64(be64toh(high) + 1);
  }
  write(counter);
}

}  // namespace

void aes_ecb(AesKey key, AesDirection direction, const uint8_t* in, uint8_t* out, size_t size) {
  run_cipher(context_for(key, direction, false), in, out, size);
}

void aes_cbc(AesKey key, AesDirection direction, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size) {
  if (size == 0) return;
  EVP_CIPHER_CTX* context = context_for(key, direction, true);
  require_of_libcrypto(
      evp().EVP_CipherInit_ex2(context, nullptr, nullptr, chain, static_cast<int>(direction), nullptr) == 1);
  if (direction == AesDirection::decrypt) std::memcpy(chain, in + size - aes_block_bytes, aes_block_bytes);
  run_cipher(context, in, out, size);
  if (direction == AesDirection::encrypt) std::memcpy(chain, out + size - aes_block_bytes, aes_block_bytes);
}

// By ECB, since giving libcrypto's own mode a new counter takes longer than a short message does.
void aes_ctr(AesKey key, AesCounter& counter, const uint8_t* in, uint8_t* out, size_t size) {
  size_t done = std::min(size, aes_block_bytes - counter.used);
  xor_bytes(in, counter.stream + counter.used, out, done);
  counter.used += done;
  if (done == size) return;
  EVP_CIPHER_CTX* context = context_for(key, AesDirection::encrypt, false);
  alignas(32) uint8_t stream[4096];
  while (done < size) {
    const size_t part = std::min(size - done, sizeof stream), last = (part - 1) / aes_block_bytes * aes_block_bytes;
    write_counters(counter.next, stream, last / aes_block_bytes + 1);
    run_cipher(context, stream, stream, last + aes_block_bytes);
    xor_bytes(in + done, stream, out + done, part);
    std::memcpy(counter.stream, stream + last, aes_block_bytes);
    counter.used = part - last;
    done += part;
  }
}

}  // namespace mda::jit
