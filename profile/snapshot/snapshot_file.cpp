// The frame around a snapshot's contents: a label with the format's number, then zstd with a checksum.
#include <fmt/core.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot/snapshot_parts.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace mda {
namespace {

// The label is a zstd skippable frame of 8 bytes, so `zstd -d` gives the bare FlatBuffer. The format's number ends it.
constexpr uint8_t snapshot_magic[] = {0x5d, 0x2a, 0x4d, 0x18, 8, 0, 0, 0, 'M', 'D', 'A', 0};
constexpr size_t label_size = sizeof snapshot_magic + 4;
constexpr int compression_level = 1;
constexpr size_t methods_for_many_frames = 384;
constexpr size_t likely_ratio = 16;        // of the contents to the file, at most
constexpr int max_window_log = 24;         // zstd allocates the window that a frame claims
constexpr size_t frame_header_size = 18;   // at most
constexpr uint8_t frame_has_checksum = 4;  // a bit of the frame's fifth byte

[[noreturn]] void throw_cut_snapshot() { throw BadInput("the snapshot is cut short"); }

// Adds the first frame to `contents`, and returns its size.
size_t decompress_frame(ZSTD_DCtx* zstd, std::span<const uint8_t> frame, std::vector<uint8_t>& contents) {
  const unsigned long long claimed = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (claimed == ZSTD_CONTENTSIZE_ERROR && frame.size() < frame_header_size) throw_cut_snapshot();
  if (claimed == ZSTD_CONTENTSIZE_ERROR || claimed == ZSTD_CONTENTSIZE_UNKNOWN || !(frame[4] & frame_has_checksum))
    throw BadInput("the snapshot is damaged: its zstd frame has no size or no checksum");
  const size_t start = contents.size();
  if (claimed > max_snapshot_size - start)
    throw BadInput(fmt::format("the snapshot claims {} bytes, and the limit is {}", saturating_add(start, claimed),
                               max_snapshot_size));

  // The claim is believed only as far as the file's size makes it likely; past that, memory follows the real data.
  contents.resize(start + std::min<size_t>(claimed, likely_ratio * frame.size()));
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (size_t done = 0;;) {
    ZSTD_outBuffer out{contents.data() + start, contents.size() - start, done};
    const size_t pending = ZSTD_decompressStream(zstd, &out, &in);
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
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd{ZSTD_createDCtx(), ZSTD_freeDCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(zstd.get(), ZSTD_d_windowLogMax, max_window_log);
  std::vector<uint8_t> contents;
  contents.reserve(std::min<size_t>(likely_ratio * frames.size(), max_snapshot_size));
  do {
    frames = frames.subspan(decompress_frame(zstd.get(), frames, contents));
  } while (frames.size() >= 4 && load_ordered<uint32_t>(frames.data(), std::endian::little) == ZSTD_MAGICNUMBER);
  if (!frames.empty()) throw BadInput("the snapshot is damaged: other data follows it");
  return contents;
}

std::vector<uint8_t> compress_frame(std::span<const uint8_t> contents) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  const size_t bound = ZSTD_compressBound(contents.size());
  // Left uninitialized, so that the pages which compression does not need are never touched.
  const auto frame = std::make_unique_for_overwrite<uint8_t[]>(bound);
  const size_t size = ZSTD_compress2(zstd.get(), frame.get(), bound, contents.data(), contents.size());
  if (ZSTD_isError(size)) throw Error(fmt::format("cannot compress the snapshot: {}", ZSTD_getErrorName(size)));
  return {frame.get(), frame.get() + size};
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

Snapshot decode_snapshot(std::span<const uint8_t> file, Reading reading) {
  if (!looks_like_snapshot(file)) throw BadInput(file.empty() ? "the file is empty" : "not an mda snapshot");
  if (file.size() < label_size) throw_cut_snapshot();
  const auto format = load_ordered<uint32_t>(file.data() + sizeof snapshot_magic, std::endian::little);
  if (format == 0) throw BadInput("the snapshot is damaged: there is no format 0");
  if (format > snapshot_format)
    throw Unsupported(fmt::format("the snapshot is of format {}, newer than this mda reads ({}); upgrade mda", format,
                                  snapshot_format));
  MDA_LOG(read, "{} bytes of format {}", file.size(), format);
  Snapshot snapshot = decode_snapshot_contents(decompress_frames(file.subspan(label_size)), reading);
  if (format == 1) upgrade_from_format_1(snapshot);
  return snapshot;
}

std::shared_ptr<const PackedDescriptions> pack_descriptions(size_t count, const MethodAt& at) {
  const auto checked = [&](size_t index, Method& spare) -> const Method& {
    const Method& method = at(index, spare);
    method.check_description();
    return method;
  };
  return std::make_shared<PackedDescriptions>(encode_descriptions(count, checked, compress_frame));
}

std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot) {
  return encode_snapshot(snapshot, MethodSource::of(snapshot));
}

std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot, const MethodSource& methods) {
  // Never write what we would refuse to read.
  snapshot.layout.check();
  const MethodSource checked{methods.count,
                             [&](size_t index, Method& spare) -> const Method& {
                               const Method& method = methods.at(index, spare);
                               snapshot.check_method(method);
                               return method;
                             },
                             [&] {
                               methods.meanwhile();
                               snapshot.check_code_and_samples();
                             },
                             methods.described};
  SnapshotParts frames = methods.count < methods_for_many_frames && methods.described.empty()
                             ? SnapshotParts{compress_frame(join_parts(encode_parts(snapshot, checked)))}
                             : encode_parts(snapshot, checked, compress_frame);
  std::vector<uint8_t>& label = *frames.emplace(frames.begin(), label_size);
  std::copy(std::begin(snapshot_magic), std::end(snapshot_magic), label.begin());
  store_ordered(&label[sizeof snapshot_magic], snapshot_format, std::endian::little);
  return join_parts(frames);
}

Snapshot read_snapshot(const std::string& path, Reading reading) {
  const std::string file = read_file(path, max_snapshot_size);
  return with_context(path, [&] { return decode_snapshot(as_bytes(file), reading); });
}

void write_snapshot(const Snapshot& snapshot, const std::string& path) {
  write_file(path, as_text(encode_snapshot(snapshot)));
}

}  // namespace mda
