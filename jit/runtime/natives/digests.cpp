// The digests' work on whole blocks. The state stays in the JDK's arrays, and the JDK has checked the ranges.
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <nettle/sha3.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <cstring>

namespace mda::jit {
namespace {

struct DigestFunctions {
  const SharedLibrary library{MDA_LIBCRYPTO};
  MDA_IMPORT(library, MD5_Update);
  MDA_IMPORT(library, SHA1_Update);
  MDA_IMPORT(library, SHA256_Update);
  MDA_IMPORT(library, SHA512_Update);
};
constexpr auto digest_functions = imported<DigestFunctions>;

int32_t block_size_of(Object* digest) {
  return known_field<int32_t, "sun/security/provider/DigestBase", "blockSize">(digest);
}

// Each context begins with the words of the state, in the JDK's order.
template <Literal class_name, class Context, size_t state_bytes, auto update>
void compress_with(Object* digest, const uint8_t* blocks, size_t size) {
  Array* state = known_field<Array*, class_name, "state">(digest);
  Context context{};
  std::memcpy(&context, state->data<char>(), state_bytes);
  (digest_functions().*update)(&context, blocks, size);
  std::memcpy(state->data<char>(), &context, state_bytes);
}

// From Nettle, as libcrypto does not export the permutation. Some JDKs keep the state in bytes and some in longs, with
// the same bits.
void absorb_sha3(Object* digest, const uint8_t* blocks, size_t size) {
  static auto* const permute = SharedLibrary{MDA_NETTLE}.function<decltype(nettle_sha3_permute)>("nettle_sha3_permute");
  Array* held = known_field<Array*, "sun/security/provider/SHA3", "state">(digest);
  auto* state = held->data<uint8_t>();
  const auto rate = static_cast<size_t>(block_size_of(digest));
  for (size_t at = 0; at < size; at += rate) {
    xor_bytes(state, blocks + at, state, rate);
    permute(reinterpret_cast<sha3_state*>(state));
  }
}

struct Digest {
  std::string_view class_name;
  void (*compress)(Object* digest, const uint8_t* blocks, size_t size);
};

template <Literal class_name, class Context, size_t state_bytes, auto update>
constexpr Digest libcrypto_digest{class_name.text, compress_with<class_name, Context, state_bytes, update>};

constexpr Digest digests[] = {
    libcrypto_digest<"sun/security/provider/SHA2", SHA256_CTX, SHA256_DIGEST_LENGTH, &DigestFunctions::SHA256_Update>,
    libcrypto_digest<"sun/security/provider/SHA", SHA_CTX, SHA_DIGEST_LENGTH, &DigestFunctions::SHA1_Update>,
    libcrypto_digest<"sun/security/provider/MD5", MD5_CTX, MD5_DIGEST_LENGTH, &DigestFunctions::MD5_Update>,
    libcrypto_digest<"sun/security/provider/SHA5", SHA512_CTX, SHA512_DIGEST_LENGTH, &DigestFunctions::SHA512_Update>,
    {"sun/security/provider/SHA3", absorb_sha3},
};

const Digest* find_digest(Object* object) {
  for (const Klass* klass = &object->klass(); klass != nullptr; klass = klass->super)
    for (const Digest& digest : digests)
      if (klass->name == digest.class_name) return &digest;
  return nullptr;
}

// Of all the blocks that begin from `from` to `last`. Returns where they end.
int32_t compress_blocks(Object* self, Array* bytes, int32_t from, int32_t last) {
  const Digest* digest = find_digest(self);
  if (digest == nullptr || last < from)
    return call_original<"sun/security/provider/DigestBase", "implCompressMultiBlock0", int32_t>(self, bytes, from,
                                                                                                 last);
  const int32_t block = block_size_of(self), size = (last - from) / block * block + block;
  digest->compress(self, bytes->data<uint8_t>() + from, static_cast<size_t>(size));
  return from + size;
}

}  // namespace

void add_digest_natives(Natives& natives) {
  natives.in("sun/security/provider/DigestBase")
      .wrap("implCompressMultiBlock0", [](Object* self, Array* bytes, int32_t from, int32_t last) {
        return compress_blocks(self, bytes, from, last);
      });
  for (const Digest& digest : digests)
    natives.in(digest.class_name).add("implCompress0", [](Object* self, Array* bytes, int32_t from) {
      compress_blocks(self, bytes, from, from);
    });
}

}  // namespace mda::jit
