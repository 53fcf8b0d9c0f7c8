import java.util.Arrays;

// Unpredictable branches on arrays: quicksort, merge sort, heapsort and the library's own sort.
public class Sorting extends Benchmark {
  static void swap(int[] a, int i, int j) {
    int held = a[i];
    a[i] = a[j];
    a[j] = held;
  }

  static void quicksort(int[] a, int low, int high) {
    if (low >= high) return;
    int pivot = a[(low + high) >>> 1];
    int i = low, j = high;
    while (i <= j) {
      while (a[i] < pivot) i++;
      while (a[j] > pivot) j--;
      if (i <= j) swap(a, i++, j--);
    }
    quicksort(a, low, j);
    quicksort(a, i, high);
  }

  static void mergeSort(int[] a, int[] spare, int from, int to) {
    if (to - from < 2) return;
    int middle = (from + to) >>> 1;
    mergeSort(a, spare, from, middle);
    mergeSort(a, spare, middle, to);
    System.arraycopy(a, from, spare, from, middle - from);
    for (int i = from, j = middle, k = from; i < middle; k++) a[k] = j < to && a[j] < spare[i] ? a[j++] : spare[i++];
  }

  static void siftDown(int[] heap, int parent, int size) {
    for (int child; (child = 2 * parent + 1) < size; parent = child) {
      if (child + 1 < size && heap[child + 1] > heap[child]) child++;
      if (heap[parent] >= heap[child]) return;
      swap(heap, parent, child);
    }
  }

  static void heapsort(int[] a) {
    for (int i = a.length / 2; i >= 0; i--) siftDown(a, i, a.length);
    for (int size = a.length - 1; size > 0; size--) {
      swap(a, 0, size);
      siftDown(a, 0, size);
    }
  }

  long run() {
    long sum = 0;
    for (int round = 0; round < 4; round++) {
      int[] a = new int[scaled(100000)];
      for (int i = 0; i < a.length; i++) a[i] = random(1000000);
      if (round == 0) quicksort(a, 0, a.length - 1);
      else if (round == 1) mergeSort(a, new int[a.length], 0, a.length);
      else if (round == 2) heapsort(a);
      else Arrays.sort(a);
      sum += Arrays.hashCode(a);
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Sorting().measure(args); }
}
