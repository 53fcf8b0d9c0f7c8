// The ciphers and digests that natives compute: each key size, lengths around the blocks, and split updates.
// Counts vary: natives replace methods of com.sun.crypto, which HotSpot counts.
import java.nio.ByteBuffer;
import java.security.*;
import java.security.spec.AlgorithmParameterSpec;
import java.util.*;
import javax.crypto.*;
import javax.crypto.spec.*;

public class Ciphers {
  static final Random random = new Random(1);
  static final byte[] message = bytes(4300);
  static final int LONG = 140_000;  // beyond what one job of a library may hold

  static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  static Cipher cipher(String name, int mode, byte[] key, AlgorithmParameterSpec parameters) throws Exception {
    Cipher cipher = Cipher.getInstance(name, "SunJCE");
    cipher.init(mode, new SecretKeySpec(key, name.substring(0, 3)), parameters);
    return cipher;
  }

  // In two parts and within one array, with the output `shift` bytes from the input.
  static byte[] inPlace(Cipher cipher, byte[] input, int shift) throws Exception {
    byte[] work = new byte[input.length + 80];
    System.arraycopy(input, 0, work, 20, input.length);
    int cut = shift > 0 ? 0 : input.length / 3, end = 20 + shift;
    end += cipher.update(work, 20, cut, work, end);
    end += cipher.doFinal(work, 20 + cut, input.length - cut, work, end);
    return Arrays.copyOfRange(work, 20 + shift, end);
  }

  static void roundTrips(String name, int keyBytes, byte[] iv, int... lengths) throws Exception {
    long hash = 0;
    for (int length : lengths) {
      byte[] key = bytes(keyBytes), plain = length > message.length ? bytes(length) : Arrays.copyOf(message, length);
      AlgorithmParameterSpec parameters =
          iv == null ? null : name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
      Cipher encrypt = cipher(name, Cipher.ENCRYPT_MODE, key, parameters);
      Cipher decrypt = cipher(name, Cipher.DECRYPT_MODE, key, parameters);
      if (name.contains("GCM"))
        for (Cipher each : List.of(encrypt, decrypt)) each.updateAAD(message, 1, length % 300);
      byte[] secret = inPlace(encrypt, plain, length % 3 * 5 - 5);
      if (!Arrays.equals(inPlace(decrypt, secret, length % 4 * 5 - 10), plain)) System.out.println("lost " + length);
      hash = hash * 31 + Arrays.hashCode(secret);
    }
    System.out.println(name + " " + keyBytes + " " + hash);
  }

  // More keys in use at once than a thread keeps schedules for.
  static void manyKeys() throws Exception {
    Cipher[] ciphers = new Cipher[11];
    for (int i = 0; i < ciphers.length; i++) {
      byte[] key = new byte[16 + i % 3 * 8];
      key[key.length - 1] = (byte) (i / 6);
      ciphers[i] = cipher(i % 2 == 0 ? "AES/CBC/NoPadding" : "AES/CTR/NoPadding", 1 + i / 2 % 2, key,
          new IvParameterSpec(message, i, 16));
    }
    long hash = 0;
    for (int i = 0; i < 44; i++) hash = hash * 31 + Arrays.hashCode(ciphers[i * i % 11].update(message, i, 16 + i));
    for (Cipher each : ciphers) hash = hash * 31 + Arrays.hashCode(each.update(message, 0, 32));
    System.out.println(hash);
  }

  static void chaCha20(int counter) throws Exception {
    Cipher cipher = Cipher.getInstance("ChaCha20", "SunJCE");
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(32), "ChaCha20"),
        new ChaCha20ParameterSpec(bytes(12), counter));
    System.out.println(Arrays.hashCode(cipher.update(message, 0, 70)) + Arrays.hashCode(cipher.doFinal(message)));
  }

  static void digests(String name) throws Exception {
    MessageDigest digest = MessageDigest.getInstance(name, "SUN");
    long hash = 0;
    for (int length : new int[] {0, 55, 56, 64, 111, 112, 128, 135, 136, 144, 300}) {
      digest.update(message, 3, length);
      MessageDigest copy = (MessageDigest) digest.clone();
      copy.update(message, 1, length + 1);
      hash = (hash * 31 + Arrays.hashCode(digest.digest())) * 31 + Arrays.hashCode(copy.digest());
      if (name.equals("MD2") && length > 0) break;
    }
    System.out.println(name + " " + hash);
  }

  public static void main(String[] args) throws Exception {
    // Loading the other providers would take most of the time.
    Security.setProperty("security.provider.2", "SunJCE");
    Security.setProperty("security.provider.3", "");
    byte[] iv = bytes(16), aboutToCarry = bytes(16), aboutToWrap = new byte[16];
    Arrays.fill(aboutToCarry, 7, 16, (byte) -1);
    Arrays.fill(aboutToWrap, (byte) -1);
    for (int keyBytes = 16; keyBytes <= 32; keyBytes += 8) {
      roundTrips("AES/ECB/PKCS5Padding", keyBytes, null, 0, 16, 149, 2005, 4290);
      roundTrips("AES/CBC/PKCS5Padding", keyBytes, iv, 15, 16, 149, 202, 2006, 2008);
      roundTrips("AES/CTR/NoPadding", keyBytes, iv, 1, 16, 47, 49, 2002, 3073);
      roundTrips("AES/GCM/NoPadding", keyBytes, bytes(keyBytes - 4), 0, 17, 256, 427, 4000);
    }
    roundTrips("AES/CTR/NoPadding", 16, aboutToCarry, 100, 4298);
    roundTrips("AES/CTR/NoPadding", 16, aboutToWrap, 100);
    aboutToWrap[15] = -100;
    roundTrips("AES/CTR/NoPadding", 16, aboutToWrap, 4297);
    roundTrips("AES/ECB/NoPadding", 16, null, LONG + 32);
    roundTrips("AES/CBC/NoPadding", 16, iv, LONG + 32);
    roundTrips("AES/CTR/NoPadding", 16, iv, LONG + 2);
    roundTrips("AES/CFB8/NoPadding", 16, iv, 20);
    roundTrips("AES/CTS/NoPadding", 16, iv, 50);
    roundTrips("DES/CBC/PKCS5Padding", 8, bytes(8), 20);
    roundTrips("DES/CTR/NoPadding", 8, bytes(8), 20);
    roundTrips("DES/ECB/PKCS5Padding", 8, null, 20);
    manyKeys();
    chaCha20(1);
    chaCha20(-3);
    try {
      cipher("AES/GCM/NoPadding", Cipher.DECRYPT_MODE, iv, new GCMParameterSpec(128, iv))
          .doFinal(ByteBuffer.allocateDirect(40), ByteBuffer.allocateDirect(40));
    } catch (AEADBadTagException e) {
      System.out.println(e);
    }
    for (String name : "MD2 MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256 SHA3-224 SHA3-512".split(" "))
      digests(name);
  }
}
