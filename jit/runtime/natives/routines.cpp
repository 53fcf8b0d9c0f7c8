// Gathers the routines, and binds Base64's.
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/base64.h>

namespace mda::jit {
namespace {

void add_base64_natives(Natives& natives) {
  natives.in("java/util/Base64$Encoder")
      .leaf("encodeBlock", [](Object*, Array* bytes, int32_t from, int32_t end, Array* letters, int32_t to, bool url) {
        encode_base64(bytes->data<uint8_t>() + from, letters->data<uint8_t>() + to, static_cast<size_t>(end - from) / 3,
                      url);
      });
  // The caller goes on from wherever this stops, and reports what is wrong there.
  natives.in("java/util/Base64$Decoder")
      .leaf("decodeBlock", [](Object*, Array* letters, int32_t from, int32_t end, Array* bytes, int32_t to, bool url) {
        const auto groups = static_cast<size_t>(std::min((end - from) / 4, (bytes->length - to) / 3));
        return static_cast<int32_t>(
            3 * decode_base64(letters->data<uint8_t>() + from, bytes->data<uint8_t>() + to, groups, url));
      });
}

}  // namespace

void add_routine_natives(Natives& natives) {
  for (const auto add_all :
       {add_array_natives, add_base64_natives, add_checksum_natives, add_cipher_natives, add_digest_natives})
    add_all(natives);
}

}  // namespace mda::jit
