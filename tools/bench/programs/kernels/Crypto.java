package kernels;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

// Ciphers and digests, on long messages and short ones.
public final class Crypto {
  static final byte[] MESSAGE = Inputs.bytes(16384, 1), OUT = new byte[MESSAGE.length + 16];
  static final SecretKeySpec KEY = new SecretKeySpec(Inputs.bytes(32, 2), "AES");
  static final IvParameterSpec IV = new IvParameterSpec(Inputs.bytes(16, 3));
  static final BigInteger MODULUS = new BigInteger(1, Inputs.bytes(128, 4)).setBit(0);

  static long digest(String algorithm, int length, int rounds) throws GeneralSecurityException {
    MessageDigest digest = MessageDigest.getInstance(algorithm);
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
      digest.update(MESSAGE, round, length);
      sum += Inputs.sample(digest.digest());
    }
    return sum;
  }

  public static long md5() throws Exception { return digest("MD5", 16000, 10); }

  public static long sha1() throws Exception { return digest("SHA-1", 16000, 10); }

  public static long sha256() throws Exception { return digest("SHA-256", 16000, 10); }

  public static long sha256Short() throws Exception { return digest("SHA-256", 40, 1000); }

  public static long sha512() throws Exception { return digest("SHA-512", 16000, 10); }

  public static long sha3() throws Exception { return digest("SHA3-256", 16000, 4); }

  public static long hmac() throws Exception {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(KEY);
    long sum = 0;
    for (int round = 0; round < 300; round++) {
      mac.update(MESSAGE, round, 200);
      sum += Inputs.sample(mac.doFinal());
    }
    return sum;
  }

  static long crypt(String transformation, int mode, AlgorithmParameterSpec parameters, int length, int rounds)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance(transformation);
    cipher.init(mode, KEY, parameters);
    long sum = 0;
    for (int round = 0; round < rounds; round++) sum += cipher.update(MESSAGE, 0, length, OUT) + OUT[length / 2];
    return sum + cipher.doFinal(OUT, 0) + OUT[0];
  }

  public static long aesEcb() throws Exception {
    return crypt("AES/ECB/NoPadding", Cipher.ENCRYPT_MODE, null, 2048, 80);
  }

  public static long aesCbcEncrypt() throws Exception {
    return crypt("AES/CBC/NoPadding", Cipher.ENCRYPT_MODE, IV, 2048, 80);
  }

  public static long aesCbcDecrypt() throws Exception {
    return crypt("AES/CBC/NoPadding", Cipher.DECRYPT_MODE, IV, 2048, 80);
  }

  public static long aesCtr() throws Exception {
    return crypt("AES/CTR/NoPadding", Cipher.ENCRYPT_MODE, IV, 2048, 80);
  }

  public static long aesCtrShort() throws Exception {
    return crypt("AES/CTR/NoPadding", Cipher.ENCRYPT_MODE, IV, 50, 2000);
  }

  public static long aesGcm() throws Exception {
    return crypt("AES/GCM/NoPadding", Cipher.ENCRYPT_MODE, new GCMParameterSpec(128, IV.getIV(), 0, 12), 2048, 80);
  }

  public static long chaCha20Poly1305() throws Exception {
    return crypt("ChaCha20-Poly1305", Cipher.ENCRYPT_MODE, new IvParameterSpec(IV.getIV(), 0, 12), 2048, 16);
  }

  public static long modularPower() { return new BigInteger(1, MESSAGE, 0, 100).modPow(MODULUS, MODULUS).longValue(); }
}
