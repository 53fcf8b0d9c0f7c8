// java.util.zip, on zlib.
#include <mda/jit/runtime/natives/native.h>
#include <zlib.h>

namespace mda::jit {
namespace {

using ZipBuffer = std::span<uint8_t>;

// Counts of bytes read and written, and two flags, as Inflater and Deflater unpack them.
uint64_t pack_progress(const z_stream& stream, ZipBuffer input, ZipBuffer output, bool finished, bool again) {
  return (input.size() - stream.avail_in) | (output.size() - stream.avail_out) << 31 | uint64_t{finished} << 62 |
         uint64_t{again} << 63;
}

void set_buffers(z_stream& stream, ZipBuffer input, ZipBuffer output) {
  stream.next_in = input.data();
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = output.data();
  stream.avail_out = static_cast<uInt>(output.size());
}

void check_zlib(int status, const z_stream& stream) {
  if (status == Z_MEM_ERROR) throw JavaException(make_out_of_memory({}));
  if (status != Z_OK) throw_java("java/lang/IllegalArgumentException", stream.msg ? stream.msg : "");
}

struct Inflate {
  static uint64_t step(Object* self, z_stream& stream, ZipBuffer input, ZipBuffer output) {
    set_buffers(stream, input, output);
    const int status = blocking([&] { return inflate(&stream, Z_SYNC_FLUSH); });
    if (status == Z_DATA_ERROR) {
      field<uint32_t>(self, "inputConsumed") = static_cast<uInt>(input.size()) - stream.avail_in;
      field<uint32_t>(self, "outputConsumed") = static_cast<uInt>(output.size()) - stream.avail_out;
      throw_java("java/util/zip/DataFormatException", stream.msg ? stream.msg : "");
    }
    if (status == Z_MEM_ERROR) check_zlib(status, stream);
    return pack_progress(stream, input, output, status == Z_STREAM_END, status == Z_NEED_DICT);
  }
  static constexpr auto set_dictionary = inflateSetDictionary;
  static constexpr size_t native_bytes = 44 << 10;
  static constexpr auto reset = inflateReset, end = inflateEnd;
};

struct Deflate {
  // `parameters` is 0, or else 1 with a strategy and a level above it.
  static uint64_t step(Object*, z_stream& stream, ZipBuffer input, ZipBuffer output, int32_t flush,
                       int32_t parameters) {
    set_buffers(stream, input, output);
    const int status = blocking([&] {
      return parameters & 1 ? deflateParams(&stream, parameters >> 3, parameters >> 1 & 3) : deflate(&stream, flush);
    });
    return pack_progress(stream, input, output, status == Z_STREAM_END, (parameters & 1) && status == Z_BUF_ERROR);
  }
  static constexpr auto set_dictionary = deflateSetDictionary;
  static constexpr size_t native_bytes = 262 << 10;
  static constexpr auto reset = deflateReset, end = deflateEnd;
};

// Input and output each come as a range of a byte[] or as native memory; `names` are the four pairings.
template <class Codec, class... Extra>
void add_codec(Natives& natives, std::array<std::string_view, 4> names) {
  natives
      .add(names[0],
           [](Object* self, z_stream* stream, Array* in, int32_t from, int32_t count, Array* out, int32_t to,
              int32_t room, Extra... extra) {
             return Codec::step(self, *stream, byte_range(in, from, count), byte_range(out, to, room), extra...);
           })
      .add(names[1],
           [](Object* self, z_stream* stream, Array* in, int32_t from, int32_t count, uint8_t* out, uint32_t room,
              Extra... extra) {
             return Codec::step(self, *stream, byte_range(in, from, count), {out, room}, extra...);
           })
      .add(names[2],
           [](Object* self, z_stream* stream, uint8_t* in, uint32_t count, Array* out, int32_t to, int32_t room,
              Extra... extra) {
             return Codec::step(self, *stream, {in, count}, byte_range(out, to, room), extra...);
           })
      .add(
          names[3],
          [](Object* self, z_stream* stream, uint8_t* in, uint32_t count, uint8_t* out, uint32_t room, Extra... extra) {
            return Codec::step(self, *stream, {in, count}, {out, room}, extra...);
          })
      .add("setDictionary(J",
           [](z_stream* stream, Array* bytes, int32_t from, uint32_t count) {
             check_zlib(Codec::set_dictionary(stream, bytes->data<uint8_t>() + from, count), *stream);
           })
      .add("setDictionaryBuffer",
           [](z_stream* stream, uint8_t* bytes, uint32_t count) {
             check_zlib(Codec::set_dictionary(stream, bytes, count), *stream);
           })
      .leaf("getAdler(J", [](z_stream* stream) { return static_cast<uint32_t>(stream->adler); })
      .leaf("reset(J", [](z_stream* stream) { Codec::reset(stream); })
      .leaf("end(J", [](z_stream* stream) {
        Codec::end(stream);
        delete stream;
        NativeMemory::release(Codec::native_bytes);
      });
}

template <auto update>
void add_checksum(Natives& natives, std::string_view for_array, std::string_view for_memory) {
  static constexpr auto over = [](uint32_t sum, const uint8_t* bytes, uint32_t count) {
    return static_cast<uint32_t>(update(sum, bytes, count));
  };
  natives.leaf("update(II)", [](uint32_t sum, uint8_t byte) { return over(sum, &byte, 1); })
      .leaf(for_array, [](uint32_t sum, Array* bytes, int32_t from,
                          uint32_t count) { return over(sum, bytes->data<uint8_t>() + from, count); })
      .leaf(for_memory,
            [](uint32_t sum, uint8_t* bytes, int32_t from, uint32_t count) { return over(sum, bytes + from, count); });
}

}  // namespace

void add_zip_natives(Natives& natives) {
  natives.in("java/util/zip/Inflater").add("init", [](bool raw) {
    NativeMemory::allocate(Inflate::native_bytes);
    auto stream = std::make_unique<z_stream>();
    check_zlib(inflateInit2(stream.get(), raw ? -MAX_WBITS : MAX_WBITS), *stream);
    return stream.release();
  });
  add_codec<Inflate>(natives, {"inflateBytesBytes", "inflateBytesBuffer", "inflateBufferBytes", "inflateBufferBuffer"});
  natives.in("java/util/zip/Deflater").add("init", [](int32_t level, int32_t strategy, bool raw) {
    constexpr int default_memory_level = 8;
    NativeMemory::allocate(Deflate::native_bytes);
    auto stream = std::make_unique<z_stream>();
    check_zlib(
        deflateInit2(stream.get(), level, Z_DEFLATED, raw ? -MAX_WBITS : MAX_WBITS, default_memory_level, strategy),
        *stream);
    return stream.release();
  });
  add_codec<Deflate, int32_t, int32_t>(
      natives, {"deflateBytesBytes", "deflateBytesBuffer", "deflateBufferBytes", "deflateBufferBuffer"});
  add_checksum<crc32>(natives.in("java/util/zip/CRC32"), "updateBytes0", "updateByteBuffer0");
  add_checksum<adler32>(natives.in("java/util/zip/Adler32"), "updateBytes", "updateByteBuffer");
}

}  // namespace mda::jit
