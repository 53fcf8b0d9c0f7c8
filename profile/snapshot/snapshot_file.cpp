// The frame around a snapshot's contents: a label with the format's number, then zstd with a checksum.
#include <fmt/core.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>
#include <mda/profile/support/parallel.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace mda {
namespace {

// The label is a zstd skippable frame of 8 bytes, so `zstd -d` gives the bare FlatBuffer. The format's number ends it.
constexpr uint8_t snapshot_magic[] = {0x5d, 0x2a, 0x4d, 0x18, 8, 0, 0, 0, 'M', 'D', 'A', 0};
constexpr size_t label_size = sizeof snapshot_magic + 4;
constexpr int compression_level = 1;
constexpr size_t size_for_two_frames = 1 << 19, methods_for_two_threads = 500;
constexpr int max_window_log = 24;         // zstd allocates the window that a frame claims
constexpr size_t frame_header_size = 18;   // at most
constexpr uint8_t frame_has_checksum = 4;  // a bit of the frame's fifth byte

[[noreturn]] void throw_cut_snapshot() { throw BadInput("the snapshot is cut short"); }

// Adds the first frame to `contents`, and returns its size.
size_t decompress_frame(std::span<const uint8_t> frame, std::vector<uint8_t>& contents) {
  const unsigned long long claimed = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (claimed == ZSTD_CONTENTSIZE_ERROR && frame.size() < frame_header_size) throw_cut_snapshot();
  if (claimed == ZSTD_CONTENTSIZE_ERROR || claimed == ZSTD_CONTENTSIZE_UNKNOWN || !(frame[4] & frame_has_checksum))
    throw BadInput("the snapshot is damaged: its zstd frame has no size or no checksum");
  const size_t start = contents.size();
  if (claimed > max_snapshot_size - start)
    throw BadInput(fmt::format("the snapshot claims {} bytes, and the limit is {}", saturating_add(start, claimed),
                               max_snapshot_size));

  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd{ZSTD_createDCtx(), ZSTD_freeDCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(zstd.get(), ZSTD_d_windowLogMax, max_window_log);
  // The claim is believed only as far as the file's size makes it likely; past that, memory follows the real data.
  contents.resize(start + std::min<size_t>(claimed, 16 * frame.size()));
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (size_t done = 0;;) {
    ZSTD_outBuffer out{contents.data() + start, contents.size() - start, done};
    const size_t pending = ZSTD_decompressStream(zstd.get(), &out, &in);
    if (ZSTD_isError(pending)) throw BadInput(fmt::format("the snapshot is damaged: {}", ZSTD_getErrorName(pending)));
    if (pending == 0) return in.pos;
    done = out.pos;
    if (done == out.size && done < claimed)
      contents.resize(start + std::min<size_t>(claimed, 2 * done));
    else if (in.pos == in.size)
      throw_cut_snapshot();
  }
}

std::vector<uint8_t> decompress_frames(std::span<const uint8_t> frames) {
  std::vector<uint8_t> contents;
  frames = frames.subspan(decompress_frame(frames, contents));
  if (frames.size() >= 4 && load_ordered<uint32_t>(frames.data(), std::endian::little) == ZSTD_MAGICNUMBER)
    frames = frames.subspan(decompress_frame(frames, contents));
  if (!frames.empty()) throw BadInput("the snapshot is damaged: other data follows it");
  return contents;
}

// Left uninitialized, so that the pages which compression does not need are never touched.
struct ZstdFrame {
  std::unique_ptr<uint8_t[]> bytes;
  size_t size = 0;
};

ZstdFrame compress_frame(std::span<const uint8_t> contents) {
  if (contents.empty()) return {};
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  const size_t bound = ZSTD_compressBound(contents.size());
  ZstdFrame frame{std::make_unique_for_overwrite<uint8_t[]>(bound)};
  frame.size = ZSTD_compress2(zstd.get(), frame.bytes.get(), bound, contents.data(), contents.size());
  if (ZSTD_isError(frame.size))
    throw Error(fmt::format("cannot compress the snapshot: {}", ZSTD_getErrorName(frame.size)));
  return frame;
}

// Format 1 kept two of the fields among the flags.
void upgrade_from_format_1(Snapshot& snapshot) {
  if (snapshot.flags.erase("CostBenefitPolicy") != 0) snapshot.policy = "cost-benefit";
  if (const auto weight = snapshot.flags.extract("MergedWeightThousandths"))
    snapshot.merged_weight = saturate<uint64_t>(weight.mapped());
  if (!snapshot.merged_weight || !snapshot.layout.has_nonprofiled_count) return;

  // Its sums kept a call to a final method in the cell for overflow.
  snapshot.layout.has_spare_rows = true;
  for (Method& method : snapshot.methods) {
    MethodDataWriter mdo{method.mdo, snapshot.layout};
    for (const Record& record : mdo.records()) {
      if (!is_virtual_call(record.kind()) || record.type_profile().size != 0) continue;
      mdo.set_cell(record, cell::nonprofiled, record.count());
      mdo.set_cell(record, cell::count, 0);
    }
  }
}

}  // namespace

bool looks_like_snapshot(std::span<const uint8_t> start_of_file) {
  // The start of the magic is enough, so that a file cut there is reported as cut.
  const size_t size = std::min(start_of_file.size(), sizeof snapshot_magic);
  return size > 0 && std::equal(snapshot_magic, snapshot_magic + size, start_of_file.begin());
}

Snapshot decode_snapshot(std::span<const uint8_t> file) {
  if (!looks_like_snapshot(file)) throw BadInput(file.empty() ? "the file is empty" : "not an mda snapshot");
  if (file.size() < label_size) throw_cut_snapshot();
  const auto format = load_ordered<uint32_t>(file.data() + sizeof snapshot_magic, std::endian::little);
  if (format == 0) throw BadInput("the snapshot is damaged: there is no format 0");
  if (format > snapshot_format)
    throw Unsupported(fmt::format("the snapshot is of format {}, newer than this mda reads ({}); upgrade mda", format,
                                  snapshot_format));
  MDA_LOG(read, "{} bytes of format {}", file.size(), format);
  Snapshot snapshot = decode_snapshot_contents(decompress_frames(file.subspan(label_size)));
  if (format == 1) upgrade_from_format_1(snapshot);
  return snapshot;
}

std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot) {
  SnapshotContents contents;
  in_parallel(
      snapshot.methods.size() >= methods_for_two_threads, [&] { contents = encode_snapshot_contents(snapshot); },
      [&] { snapshot.check(); });  // never write what we would refuse to read

  const std::span<const uint8_t> bytes = contents.bytes;
  const size_t split = bytes.size() >= size_for_two_frames ? bytes.size() / 2 : bytes.size();
  ZstdFrame frames[2];
  in_parallel(
      split != bytes.size(), [&] { frames[0] = compress_frame(bytes.first(split)); },
      [&] { frames[1] = compress_frame(bytes.subspan(split)); });

  std::vector<uint8_t> file(label_size);
  std::copy(std::begin(snapshot_magic), std::end(snapshot_magic), file.begin());
  store_ordered(file.data() + sizeof snapshot_magic, snapshot_format, std::endian::little);
  file.reserve(label_size + frames[0].size + frames[1].size);
  for (const ZstdFrame& frame : frames) file.insert(file.end(), frame.bytes.get(), frame.bytes.get() + frame.size);
  return file;
}

Snapshot read_snapshot(const std::string& path) {
  const std::string file = read_file(path, max_snapshot_size);
  return with_context(path, [&] { return decode_snapshot(as_bytes(file)); });
}

void write_snapshot(const Snapshot& snapshot, const std::string& path) {
  write_file(path, as_text(encode_snapshot(snapshot)));
}

}  // namespace mda
