// The state of a cipher stays in Java's objects, which may be copied, reset or dropped unseen. So libcrypto's contexts
// hold only the schedules of the keys that a thread has used last.
#include <endian.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <mda/jit/runtime/routines/evp_ciphers.h>
#include <mda/jit/runtime/routines/known_key.h>
#include <mda/jit/runtime/routines/wide_aes.h>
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
  const EVP_CIPHER *ecb[3] = {}, *cbc[3] = {};  // by the size of the key
  const EVP_CIPHER* chacha20 = nullptr;

  Evp() {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // other threads may still be running then
    // A context of its own, so that the machine's configuration of OpenSSL does not reach Java's ciphers.
    OSSL_LIB_CTX* own = OSSL_LIB_CTX_new();
    for (size_t size = 0; size < 3; ++size) {
      const std::string aes = "AES-" + std::to_string(128 + 64 * size);
      ecb[size] = EVP_CIPHER_fetch(own, (aes + "-ECB").c_str(), nullptr);
      cbc[size] = EVP_CIPHER_fetch(own, (aes + "-CBC").c_str(), nullptr);
    }
    chacha20 = EVP_CIPHER_fetch(own, "ChaCha20", nullptr);
  }
};
constexpr auto evp = imported<Evp>;

void require_of_libcrypto(bool succeeded) {
  if (!succeeded) throw Unsupported("OpenSSL's libcrypto failed to run a cipher");
}

class KeySchedules {
 public:
  ~KeySchedules() {
    for (const Schedule& schedule : schedules_)
      if (schedule.context != nullptr) evp().EVP_CIPHER_CTX_free(schedule.context);
  }

  EVP_CIPHER_CTX* of(const EVP_CIPHER* cipher, CipherKey key, CipherDirection direction) {
    const Use use{cipher, direction};
    require_of_libcrypto(use.cipher != nullptr);
    for (const Schedule& schedule : schedules_)
      if (schedule.use == use && schedule.key.is(key)) return schedule.context;
    Schedule& oldest = schedules_[replaced_++ % schedules_.size()];
    if (oldest.context == nullptr) require_of_libcrypto((oldest.context = evp().EVP_CIPHER_CTX_new()) != nullptr);
    // Naming the cipher again would allocate it again.
    const EVP_CIPHER* changed = oldest.use.cipher != use.cipher ? use.cipher : nullptr;
    oldest.use = {};
    require_of_libcrypto(evp().EVP_CipherInit_ex2(oldest.context, changed, key.data(), nullptr,
                                                  static_cast<int>(direction), nullptr) == 1);
    oldest.key.set(key);
    oldest.use = use;
    return oldest.context;
  }

 private:
  struct Use {
    const EVP_CIPHER* cipher;
    CipherDirection direction;
    bool operator==(const Use&) const = default;
  };
  struct Schedule {
    EVP_CIPHER_CTX* context;
    Use use;
    KnownKey key;
  };

  std::array<Schedule, 8> schedules_{};
  size_t replaced_ = 0;
};

EVP_CIPHER_CTX* context_for(const EVP_CIPHER* cipher, CipherKey key, CipherDirection direction) {
  thread_local KeySchedules schedules;
  return schedules.of(cipher, key, direction);
}

EVP_CIPHER_CTX* aes_context(std::span<const EVP_CIPHER* const, 3> mode, CipherKey key, CipherDirection direction) {
  return context_for(mode[key.size() / 8 - 2], key, direction);
}

void set_iv(EVP_CIPHER_CTX* context, const uint8_t* iv) {
  constexpr int same_direction = -1;
  require_of_libcrypto(evp().EVP_CipherInit_ex2(context, nullptr, nullptr, iv, same_direction, nullptr) == 1);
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

// Of the whole blocks before the low 32 bits of the counter wrap. Returns their size.
size_t run_wide_ctr(CipherKey key, uint8_t* counter, const uint8_t* in, uint8_t* out, size_t size) {
  uint32_t low;
  uint8_t* const low_bytes = counter + aes_block_bytes - sizeof low;
  std::memcpy(&low, low_bytes, sizeof low);
  const auto blocks = static_cast<uint32_t>(std::min<size_t>(size / aes_block_bytes, UINT32_MAX - be32toh(low)));
  if (blocks != 0) wide_aes(AesMode::ctr, key, CipherDirection::encrypt, counter, in, out, blocks * aes_block_bytes);
  low = htobe32(be32toh(low) + blocks);
  std::memcpy(low_bytes, &low, sizeof low);
  return blocks * aes_block_bytes;
}

}  // namespace

void aes_ecb(CipherKey key, CipherDirection direction, const uint8_t* in, uint8_t* out, size_t size) {
  if (repays_wide_aes(size)) return wide_aes(AesMode::ecb, key, direction, nullptr, in, out, size);
  run_cipher(aes_context(evp().ecb, key, direction), in, out, size);
}

void aes_cbc(CipherKey key, CipherDirection direction, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size) {
  if (size == 0) return;
  uint8_t first[aes_block_bytes];
  std::memcpy(first, chain, sizeof first);
  if (direction == CipherDirection::decrypt) {
    std::memcpy(chain, in + size - aes_block_bytes, aes_block_bytes);
    if (repays_wide_aes(size)) return wide_aes(AesMode::cbc, key, direction, first, in, out, size);
  }
  EVP_CIPHER_CTX* context = aes_context(evp().cbc, key, direction);
  set_iv(context, first);
  run_cipher(context, in, out, size);
  if (direction == CipherDirection::encrypt) std::memcpy(chain, out + size - aes_block_bytes, aes_block_bytes);
}

// By ECB, since giving libcrypto's own mode a new counter takes longer than a short message does.
void aes_ctr(CipherKey key, AesCounter& counter, const uint8_t* in, uint8_t* out, size_t size) {
  size_t done = std::min(size, aes_block_bytes - counter.used);
  xor_bytes(in, counter.stream + counter.used, out, done);
  counter.used += done;
  if (repays_wide_aes(size - done)) done += run_wide_ctr(key, counter.next, in + done, out + done, size - done);
  if (done == size) return;
  EVP_CIPHER_CTX* context = aes_context(evp().ecb, key, CipherDirection::encrypt);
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

// Four constants come before the key, and the counter and the nonce after it.
void chacha20_stream(const uint32_t* state, uint8_t* out, size_t size) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(state);
  EVP_CIPHER_CTX* context = context_for(evp().chacha20, {bytes + 16, 32}, CipherDirection::encrypt);
  set_iv(context, bytes + 48);
  std::memset(out, 0, size);
  run_cipher(context, out, out, size);
}

}  // namespace mda::jit
