// Like the JDK's, it does not take constant time.
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/routines/modular_power.h>
#include <openssl/bn.h>

#include <algorithm>
#include <memory>

namespace mda::jit {
namespace {

struct BigNumbers {
  const SharedLibrary library{MDA_LIBCRYPTO};
  MDA_IMPORT(library, BN_CTX_new);
  MDA_IMPORT(library, BN_CTX_free);
  MDA_IMPORT(library, BN_CTX_start);
  MDA_IMPORT(library, BN_CTX_get);
  MDA_IMPORT(library, BN_lebin2bn);
  MDA_IMPORT(library, BN_bn2lebinpad);
  MDA_IMPORT(library, BN_mod_exp_mont);
};

}  // namespace

std::vector<uint32_t> modular_power(Magnitude base, Magnitude exponent, Magnitude modulus) {
  const BigNumbers& lib = imported<BigNumbers>();
  const auto require = [](auto result) { return result ? result : throw Unsupported("libcrypto is out of memory"); };
  const std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> pool{require(lib.BN_CTX_new()), lib.BN_CTX_free};
  lib.BN_CTX_start(pool.get());
  std::vector<uint32_t> words;
  const auto bytes = [&] { return reinterpret_cast<uint8_t*>(words.data()); };
  const auto number = [&](Magnitude magnitude) {
    words.assign(magnitude.rbegin(), magnitude.rend());
    return require(
        lib.BN_lebin2bn(bytes(), static_cast<int>(magnitude.size_bytes()), require(lib.BN_CTX_get(pool.get()))));
  };
  BIGNUM* power = require(lib.BN_CTX_get(pool.get()));
  require(lib.BN_mod_exp_mont(power, number(base), number(exponent), number(modulus), pool.get(), nullptr));
  words.resize(modulus.size());
  lib.BN_bn2lebinpad(power, bytes(), static_cast<int>(modulus.size_bytes()));
  std::reverse(words.begin(), words.end());
  return words;
}

}  // namespace mda::jit
