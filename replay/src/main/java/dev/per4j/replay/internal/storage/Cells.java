package dev.per4j.replay.internal.storage;

import java.util.function.IntFunction;

/** The same range of bytes in every slot's row, such as the rewards or one field. */
final class Cells {
  /** Large enough that the heap's rounding of each page is lost in the noise. */
  private static final int MAX_PAGE_BYTES = 1 << 29;

  private static final int CACHE_LINE = 64;

  /** A longer run keeps the processor's own prefetching busy. */
  private static final int MOST_PREFETCHED = 512;

  private final Page[] pages;
  private final int pageShift;
  private final int pageMask;

  /** The distance from one slot's cell to the next, and where a page's first cell starts. */
  private final int stride;

  private final int offset;

  /** Where the cell lies in a packed row, and its size. */
  private final int inRow;

  private final int bytes;

  @SuppressWarnings("unused") // Keeps the compiler from dropping the reads that prefetch.
  private int prefetched;

  private Cells(Page[] pages, int pageShift, int stride, int offset, int inRow, int bytes) {
    this.pages = pages;
    this.pageShift = pageShift;
    this.stride = stride;
    this.offset = offset;
    this.inRow = inRow;
    this.bytes = bytes;
    pageMask = (1 << pageShift) - 1;
  }

  /** Returns cells that lie side by side on the heap. */
  static Cells onHeap(int capacity, int inRow, int bytes) {
    return allocate(capacity, inRow, bytes, size -> new Page(new byte[size]));
  }

  /** Returns cells that lie side by side, in pages whose sizes are asked for in order. */
  static Cells allocate(int capacity, int inRow, int bytes, IntFunction<Page> newPage) {
    int pageSlots = Integer.highestOneBit(MAX_PAGE_BYTES / bytes);
    Page[] pages = new Page[(capacity - 1) / pageSlots + 1];
    for (int page = 0; page < pages.length; page++) {
      pages[page] = newPage.apply(Math.min(pageSlots, capacity - page * pageSlots) * bytes);
    }
    return new Cells(pages, Integer.numberOfTrailingZeros(pageSlots), bytes, 0, inRow, bytes);
  }

  /** Returns a view of some bytes of each cell. */
  Cells part(int from, int length) {
    return new Cells(pages, pageShift, stride, offset + from, inRow + from, length);
  }

  byte getByte(int slot) {
    return page(slot).getByte(at(slot));
  }

  void putByte(int slot, byte value) {
    page(slot).putByte(at(slot), value);
  }

  float getFloat(int slot) {
    return page(slot).getFloat(at(slot));
  }

  void putFloat(int slot, float value) {
    page(slot).putFloat(at(slot), value);
  }

  long getLong(int slot) {
    return page(slot).getLong(at(slot));
  }

  void putLong(int slot, long value) {
    page(slot).putLong(at(slot), value);
  }

  boolean matches(int slot, Cells other, int otherSlot) {
    return page(slot).equals(at(slot), other.page(otherSlot), other.at(otherSlot), bytes);
  }

  /** Takes a slot's cell from the packed row that starts there. */
  void put(int slot, Page row, int start) {
    row.copyTo(start + inRow, page(slot), at(slot), bytes);
  }

  /** Copies the cells of neighbouring slots into packed rows of that size, or out of them. */
  void transfer(int slot, int count, Page rows, int rowBytes, boolean intoRows) {
    for (int done = 0, run; done < count; done += run, slot += run) {
      run = stride == rowBytes ? Math.min(count - done, pageMask + 1 - (slot & pageMask)) : 1;
      if (intoRows) {
        page(slot).copyTo(at(slot), rows, done * rowBytes + inRow, run * bytes);
      } else {
        rows.copyTo(done * rowBytes + inRow, page(slot), at(slot), run * bytes);
      }
    }
  }

  /** Decodes a slot's {@code length} values into an array. */
  void read(int slot, Object array, int index, int length) {
    page(slot).read(at(slot), array, index, length);
  }

  /**
   * Decodes the cell of slots[i] to row positions[i] of an array from an index on, for each i in a
   * range.
   */
  void gather(int[] slots, int from, int to, Object array, int[] positions, int start, int length) {
    // A loop over a few values takes longer to start than to run, so the slots' loop is inside.
    if (array instanceof float[] floats && length <= Page.FEW) {
      int value = 0;
      for (; value + 4 <= length; value += 4) {
        for (int i = from; i < to; i++) {
          int index = start + positions[i] * length + value;
          page(slots[i]).readFour(at(slots[i]) + value * Float.BYTES, floats, index);
        }
      }
      for (; value < length; value++) {
        for (int i = from; i < to; i++) {
          int index = start + positions[i] * length + value;
          floats[index] = page(slots[i]).getFloat(at(slots[i]) + value * Float.BYTES);
        }
      }
    } else if (array instanceof int[] ints && length == 1) {
      for (int i = from; i < to; i++) {
        ints[start + positions[i]] = page(slots[i]).getInt(at(slots[i]));
      }
    } else if (array instanceof byte[] flags && length == 1) {
      for (int i = from; i < to; i++) {
        flags[start + positions[i]] = getByte(slots[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        read(slots[i], array, start + positions[i] * length, length);
      }
    }
  }

  /**
   * Does what {@link #gather} does for steps that follow each other in an episode and in the array,
   * with one copy wherever their cells lie side by side.
   */
  void gatherSteps(
      int[] slots, int from, int to, Object array, int[] inOrder, int shift, int length) {
    int count = to - from;
    if (stride != bytes || count < 2 || slots[from + 1] != slots[from] + 1) {
      gather(slots, from, to, array, inOrder, shift * length, length);
    } else if (slots[to - 1] - slots[from] == count - 1
        && page(slots[from]) == page(slots[to - 1])) {
      read(slots[from], array, (from + shift) * length, count * length);
    } else {
      gatherSteps(slots, from, from + count / 2, array, inOrder, shift, length);
      gatherSteps(slots, from + count / 2, to, array, inOrder, shift, length);
    }
  }

  /**
   * Starts loading many slots' cells at once: each cache line of a small cell, and of a large one
   * enough lines to have their addresses translated.
   */
  void prefetch(int[] slots, int count) {
    int last = bytes - 1;
    int step = (bytes <= 16 * CACHE_LINE ? 2 : 64) * CACHE_LINE;
    int read = 0;
    for (int at = 0; at < last + CACHE_LINE; at += step) {
      // Neighbouring lines cost little more than one when they are asked for together.
      int first = Math.min(at, last);
      int second = Math.min(at + CACHE_LINE, last);
      for (int i = 0; i < count; i++) {
        Page page = page(slots[i]);
        int start = at(slots[i]);
        read += page.getByte(start + first) + page.getByte(start + second);
      }
    }
    prefetched = read;
  }

  /** Starts loading the cells from one slot to another, if they lie side by side. */
  void prefetchRun(int first, int last) {
    if (stride == bytes && page(first) == page(last)) {
      Page page = page(first);
      int end = Math.min(at(last) + bytes, at(first) + MOST_PREFETCHED);
      int read = 0;
      for (int at = at(first); at < end; at += CACHE_LINE) {
        read += page.getByte(at);
      }
      prefetched = read;
    }
  }

  private Page page(int slot) {
    return pages[slot >>> pageShift];
  }

  private int at(int slot) {
    return (slot & pageMask) * stride + offset;
  }
}
