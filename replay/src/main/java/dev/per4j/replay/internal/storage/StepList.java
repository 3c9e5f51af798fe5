package dev.per4j.replay.internal.storage;

import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.ConcurrentModificationException;
import java.util.Objects;
import java.util.stream.IntStream;

/** A ring's raw steps: each episode's together and in order, and the oldest episode first. */
public final class StepList {
  private static final int[] IN_ORDER = IntStream.range(0, 256).toArray();

  private final int[] chunk = new int[IN_ORDER.length];
  private final Store store;
  private final Ring ring;
  private final Layout layout;
  private final int[] slots;

  /** Each step's outcome, and its flag if it is exploratory. */
  private final byte[] marks;

  private final long nextKey;
  private int size;

  public StepList(Store store) {
    this.store = store;
    ring = store.ring;
    layout = store.layout;
    slots = new int[store.size];
    marks = new byte[store.size];
    nextKey = ring.nextKey();
    BitSet listed = new BitSet(ring.capacity);
    for (long key = ring.oldestKey(); key < nextKey; key++) {
      for (int slot = ring.slotOf(key); slot >= 0 && !listed.get(slot); slot = ring.next[slot]) {
        listed.set(slot);
        // A step whose first frame has been overwritten is no whole step.
        if (ring.isStep(slot) && (layout.frameBytes == 0 || ring.previous[slot] >= 0)) {
          byte outcome = ring.outcome(slot);
          if (outcome == Layout.CONTINUES && !isFollowed(slot)) {
            outcome = Layout.TRUNCATED;
          }
          marks[size] = (byte) (outcome | (ring.isExploratory(slot) ? Layout.EXPLORATORY : 0));
          slots[size++] = slot;
        }
      }
    }
  }

  /** Unless steps must come in order, a writer's next may start from anywhere. */
  private boolean isFollowed(int slot) {
    int next = ring.next[slot];
    for (int c = 0; next >= 0 && !store.linked && c < layout.columns.length; c++) {
      if (layout.columns[c].hasNext()
          && !ring.rows.nextValues[c].matches(slot, ring.rows.values[c], next)) {
        return false;
      }
    }
    return next >= 0;
  }

  public int size() {
    return size;
  }

  public void checkUnchanged() {
    if (ring.nextKey() != nextKey || store.size != slots.length) {
      throw new ConcurrentModificationException("rows came or left while the steps were read");
    }
  }

  public int slot(int step) {
    return slots[step];
  }

  /** An episode that is open, or was ended by a call, counts as truncated. */
  public byte outcome(int step) {
    return (byte) (marks[step] & ~Layout.EXPLORATORY);
  }

  public boolean isExploratory(int step) {
    return (marks[step] & Layout.EXPLORATORY) != 0;
  }

  /** Decodes a column's values, or its next ones, for the steps from first to before end. */
  public void read(int first, int end, int column, boolean next, Object array, int index) {
    int length = layout.columns[column].field().length();
    Objects.checkFromIndexSize(index, (long) (end - first) * length, Array.getLength(array));
    Cells cells = (next ? ring.rows.nextValues : ring.rows.values)[column];
    boolean inOwnSlot = next || layout.frameBytes == 0;
    for (int step = first; step < end; step += IN_ORDER.length) {
      int count = Math.min(IN_ORDER.length, end - step);
      for (int i = 0; i < count; i++) {
        chunk[i] = inOwnSlot ? slots[step + i] : ring.slotOfValue(slots[step + i], column);
      }
      cells.gather(chunk, 0, count, array, IN_ORDER, index + (step - first) * length, length);
    }
  }
}
