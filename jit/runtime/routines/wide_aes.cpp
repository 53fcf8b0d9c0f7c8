// The library queues jobs in a manager, of which each thread has its own.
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

  IMB_JOB& new_job(CipherKey key) {
    const auto expand = key.size() == 16 ? jobs->keyexp_128 : key.size() == 24 ? jobs->keyexp_192 : jobs->keyexp_256;
    if (!key_.is(key)) expand(key.data(), schedules_[0], schedules_[1]);
    key_.set(key);
    IMB_JOB& job = *IMB_GET_NEXT_JOB(jobs.get()) = {};
    job.enc_keys = schedules_[0];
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

}  // namespace

void wide_aes(AesMode mode, CipherKey key, CipherDirection direction, const uint8_t* start, const uint8_t* in,
              uint8_t* out, size_t size) {
  constexpr IMB_CIPHER_MODE modes[] = {IMB_CIPHER_ECB, IMB_CIPHER_CBC, IMB_CIPHER_CNTR};
  constexpr size_t longest_ecb_job = 32 << 10;  // it refuses 64 KiB
  for (; mode == AesMode::ecb && size > longest_ecb_job; size -= longest_ecb_job)
    wide_aes(mode, key, direction, start, std::exchange(in, in + longest_ecb_job),
             std::exchange(out, out + longest_ecb_job), longest_ecb_job);
  thread_local Manager manager;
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
