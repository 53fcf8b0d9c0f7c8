// The library queues jobs in a manager, of which each thread has its own.
#include <immintrin.h>
#include <intel-ipsec-mb.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/routines/known_key.h>
#include <mda/jit/runtime/routines/wide_aes.h>

#include <cstring>
#include <memory>
#include <utility>

namespace mda::jit {
namespace {

struct Ipsec {
  const SharedLibrary library{MDA_IPSEC_MB};
  MDA_IMPORT(library, alloc_mb_mgr);
  MDA_IMPORT(library, init_mb_mgr_auto);
  MDA_IMPORT(library, free_mb_mgr);
};

class Manager {
 public:
  Manager() {
    if (jobs == nullptr) throw std::bad_alloc{};
    imported<Ipsec>().init_mb_mgr_auto(jobs.get(), nullptr);
  }
  ~Manager() { explicit_bzero(schedules_, sizeof schedules_); }

  const uint8_t* schedule(CipherKey key, CipherDirection direction) {
    const auto expand = key.size() == 16 ? jobs->keyexp_128 : key.size() == 24 ? jobs->keyexp_192 : jobs->keyexp_256;
    if (!key_.is(key)) expand(key.data(), schedules_[0], schedules_[1]), key_.set(key);
    return schedules_[direction == CipherDirection::encrypt ? 0 : 1];
  }

  IMB_JOB& new_job(CipherKey key) {
    IMB_JOB& job = *IMB_GET_NEXT_JOB(jobs.get()) = {};
    job.enc_keys = schedule(key, CipherDirection::encrypt);
    job.dec_keys = schedules_[1];
    job.key_len_in_bytes = key.size();
    return job;
  }

  const std::unique_ptr<IMB_MGR, decltype(&free_mb_mgr)> jobs{imported<Ipsec>().alloc_mb_mgr(0),
                                                              imported<Ipsec>().free_mb_mgr};

 private:
  static constexpr size_t most_round_keys = 15;
  alignas(aes_block_bytes) uint8_t schedules_[2][most_round_keys * aes_block_bytes] = {};
  KnownKey key_;
};

// The library's own ECB keeps too few blocks in flight, and takes twice as long. Returns the bytes done.
template <CipherDirection direction>
[[gnu::target("avx512f,vaes")]] size_t run_ecb_rounds(const uint8_t* schedule, size_t rounds, const uint8_t* in,
                                                      uint8_t* out, size_t size) {
  constexpr bool encrypts = direction == CipherDirection::encrypt;
  constexpr size_t vectors = 8, step = vectors * sizeof(__m512i);
  const auto* keys = reinterpret_cast<const __m128i*>(schedule);
  constexpr __mmask16 all = 0xffff;
  size_t done = 0;
  for (; size - done >= step; done += step) {
    __m512i blocks[vectors], key = _mm512_maskz_broadcast_i32x4(all, keys[0]);
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; ++i)
      blocks[i] = _mm512_xor_si512(_mm512_loadu_si512(in + done + i * sizeof key), key);
    for (size_t round = 1; key = _mm512_maskz_broadcast_i32x4(all, keys[round]), round < rounds; ++round) {
#pragma GCC unroll 8
      for (__m512i& four : blocks) four = encrypts ? _mm512_aesenc_epi128(four, key) : _mm512_aesdec_epi128(four, key);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; ++i)
      _mm512_storeu_si512(out + done + i * sizeof key, encrypts ? _mm512_aesenclast_epi128(blocks[i], key)
                                                                : _mm512_aesdeclast_epi128(blocks[i], key));
  }
  return done;
}

}  // namespace

void wide_aes(AesMode mode, CipherKey key, CipherDirection direction, const uint8_t* start, const uint8_t* in,
              uint8_t* out, size_t size) {
  constexpr IMB_CIPHER_MODE modes[] = {IMB_CIPHER_ECB, IMB_CIPHER_CBC, IMB_CIPHER_CNTR};
  constexpr size_t longest_ecb_job = 32 << 10;  // it refuses 64 KiB
  for (; mode == AesMode::ecb && size > longest_ecb_job; size -= longest_ecb_job)
    wide_aes(mode, key, direction, start, std::exchange(in, in + longest_ecb_job),
             std::exchange(out, out + longest_ecb_job), longest_ecb_job);
  thread_local Manager manager;
  if (mode == AesMode::ecb && (manager.jobs->features & IMB_FEATURE_VAES) != 0) {
    using enum CipherDirection;
    const size_t done =
        (direction == encrypt ? run_ecb_rounds<encrypt> : run_ecb_rounds<decrypt>)(manager.schedule(key, direction),
                                                                                   key.size() / 4 + 6, in, out, size);
    if (done == size) return;
    in += done, out += done, size -= done;
  }
  IMB_JOB& job = manager.new_job(key);
  job.cipher_mode = modes[static_cast<size_t>(mode)];
  job.cipher_direction = direction == CipherDirection::encrypt ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
  job.hash_alg = IMB_AUTH_NULL;
  job.chain_order = IMB_ORDER_CIPHER_HASH;
  job.iv = start;
  job.iv_len_in_bytes = start != nullptr ? aes_block_bytes : 0;
  job.src = in;
  job.dst = out;
  job.msg_len_to_cipher_in_bytes = size;
  IMB_MGR* jobs = manager.jobs.get();
  if (IMB_SUBMIT_JOB(jobs) == nullptr) IMB_FLUSH_JOB(jobs);
  if (job.status != IMB_STATUS_COMPLETED) throw Unsupported("Intel's IPsec library failed to run a cipher");
}

}  // namespace mda::jit
