// AES, its modes and ChaCha20. The JDK's own methods take any other cipher, and ranges that overlap.
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/evp_ciphers.h>
#include <mda/jit/runtime/routines/ghash.h>

#include <cstring>

namespace mda::jit {
namespace {

constexpr Literal aes_class = "com/sun/crypto/provider/AESCrypt";
constexpr Literal ecb_class = "com/sun/crypto/provider/ElectronicCodeBook";
constexpr Literal cbc_class = "com/sun/crypto/provider/CipherBlockChaining";
constexpr Literal ctr_class = "com/sun/crypto/provider/CounterMode";

// Empty unless the cipher is AES, and has been given one.
CipherKey aes_key_of(Object* cipher) {
  if (&cipher->klass() != &known<aes_class>()) return {};
  Array* key = known_field<Array*, aes_class, "lastKey">(cipher);
  return key != nullptr ? key->elements<uint8_t>() : CipherKey{};
}

template <Literal class_name, Literal name>
uint8_t* bytes_in(Object* object) {
  Array* array = known_field<Array*, class_name, name>(object);
  return array->data<uint8_t>();
}

template <CipherDirection direction, Literal selector>
void add_block(Natives& natives) {
  natives.wrap(selector.text, [](Object* self, Array* in, int32_t from, Array* out, int32_t to) {
    const CipherKey key = aes_key_of(self);
    if (key.empty() || !in_range(in, from, aes_block_bytes) || !in_range(out, to, aes_block_bytes))
      return call_original<aes_class, selector>(self, in, from, out, to);
    uint8_t* block = out->data<uint8_t>() + to;
    std::memmove(block, in->data<uint8_t>() + from, aes_block_bytes);
    aes_ecb(key, direction, block, block, aes_block_bytes);
  });
}

struct CipherRun {
  Object* mode;
  CipherKey key;
  const uint8_t* in;
  uint8_t* out;
  size_t size;
};

template <CipherDirection direction>
void run_ecb(const CipherRun& run) {
  aes_ecb(run.key, direction, run.in, run.out, run.size);
}

template <CipherDirection direction>
void run_cbc(const CipherRun& run) {
  aes_cbc(run.key, direction, bytes_in<cbc_class, "r">(run.mode), run.in, run.out, run.size);
}

void run_ctr(const CipherRun& run) {
  int32_t& used = known_field<int32_t, ctr_class, "used">(run.mode);
  AesCounter counter{bytes_in<ctr_class, "counter">(run.mode), bytes_in<ctr_class, "encryptedCounter">(run.mode),
                     std::min(static_cast<size_t>(used), aes_block_bytes)};
  aes_ctr(run.key, counter, run.in, run.out, run.size);
  used = static_cast<int32_t>(counter.used);
}

// The callers have checked the ranges, and that those of a block mode are whole blocks.
template <Literal class_name, Literal selector, void (*run)(const CipherRun&)>
void add_mode(Natives& natives) {
  natives.in(class_name.text)
      .wrap(selector.text, [](Object* self, Array* in, int32_t from, int32_t size, Array* out, int32_t to) {
        const CipherKey key =
            aes_key_of(known_field<Object*, "com/sun/crypto/provider/FeedbackCipher", "embeddedCipher">(self));
        if (key.empty() || (in == out && from != to && std::abs(from - to) < size))
          return call_original<class_name, selector, int32_t>(self, in, from, size, out, to);
        run({self, key, in->data<uint8_t>() + from, out->data<uint8_t>() + to, static_cast<size_t>(size)});
        return size;
      });
}

// The caller takes any number of whole blocks. libcrypto would carry the counter over into the nonce.
int32_t write_chacha20_blocks(Array* state, Array* stream) {
  constexpr uint64_t block_bytes = 64, counter_word = 12;
  const uint64_t blocks_until_wrap = (uint64_t{1} << 32) - state->data<uint32_t>()[counter_word];
  const size_t size = std::min(static_cast<uint64_t>(stream->length), blocks_until_wrap * block_bytes);
  chacha20_stream(state->data<uint32_t>(), stream->data<uint8_t>(), size);
  return static_cast<int32_t>(size);
}

}  // namespace

void add_cipher_natives(Natives& natives) {
  using enum CipherDirection;
  add_block<encrypt, "implEncryptBlock">(natives.in(aes_class.text));
  add_block<decrypt, "implDecryptBlock">(natives);
  add_mode<ecb_class, "implECBEncrypt", run_ecb<encrypt>>(natives);
  add_mode<ecb_class, "implECBDecrypt", run_ecb<decrypt>>(natives);
  add_mode<cbc_class, "implEncrypt", run_cbc<encrypt>>(natives);
  add_mode<cbc_class, "implDecrypt", run_cbc<decrypt>>(natives);
  add_mode<ctr_class, "implCrypt", run_ctr>(natives);
  natives.in("com/sun/crypto/provider/ChaCha20Cipher")
      .add("implChaCha20Block", [](Array* state, Array* stream) { return write_chacha20_blocks(state, stream); })
      .since(21);
  if (!__builtin_cpu_supports("pclmul")) return;
  natives.in("com/sun/crypto/provider/GHASH")
      .leaf("processBlocks(", [](Array* data, int32_t from, uint32_t blocks, Array* state, Array* key) {
        update_ghash(state->data<uint64_t>(), key->data<uint64_t>(), data->data<uint8_t>() + from, blocks);
      });
}

}  // namespace mda::jit
