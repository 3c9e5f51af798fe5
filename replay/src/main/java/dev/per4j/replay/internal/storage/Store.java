package dev.per4j.replay.internal.storage;

import dev.per4j.replay.internal.priority.Priorities;
import dev.per4j.replay.internal.priority.PriorityLimit;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the ring and the priorities in step: a slot is drawable only while its window is whole. */
public final class Store {
  public final Layout layout;
  public final Ring ring;
  public final Priorities priorities;
  public final boolean linked;
  final @Nullable Futures futures;
  private final int lookBack;
  private final float[] stepErrors;

  /** A row of which only the frames and the outcome are ever set. */
  private final Page opening;

  private Settings settings;
  final PriorityLimit limit;

  /** Transitions, which leaves out openings and discarded steps. */
  public int size;

  public long added;
  public long evicted;

  Store(Settings settings, long firstKey, @Nullable Path folder) {
    this.settings = settings;
    layout = settings.layout();

    futures = settings.hindsight() ? new Futures(settings.capacity()) : null;
    ring = new Ring(settings, firstKey, folder);
    priorities = new Priorities(ring.rows.priorities, settings.rules());
    linked = settings.linked();
    lookBack = layout.lookBack();
    stepErrors = new float[layout.length()];
    opening = new Page(new byte[layout.frameBytes > 0 ? layout.storedBytes : 0]);
    limit = new PriorityLimit(settings.rules());
  }

  public Settings settings() {
    return settings;
  }

  /** Throws if the disk has no room for that many more steps, each with an opening. */
  public void reserve(int steps) {
    ring.rows.reserve(ring.nextSlot() + 2L * steps);
  }

  /** Stores a step after the one with that key, if any, and returns its slot. */
  int putStep(PackedRow row, long previousKey) {
    int slot = takeSlot(previousKey);
    ring.rows.put(slot, row.page, row.start);
    if (linked) {
      ring.errors[slot] = row.error();
    }
    size++;
    added++;
    return slot;
  }

  /** Stores the frames that an episode's first step starts from, where steps hold their next. */
  void putOpening(PackedRow firstStep, long previousKey) {
    int slot = takeSlot(previousKey);
    int nextFrames = layout.observations - layout.frameBytes;
    firstStep.page.copyTo(
        firstStep.start + layout.storedBytes, opening, nextFrames, layout.frameBytes);
    opening.putByte(Layout.OUTCOME, Layout.OPENING);
    ring.rows.put(slot, opening, 0);
    ring.errors[slot] = Float.NaN;
  }

  /** Makes a linked row drawable now that its later steps are written, unless earlier ones left. */
  void complete(int slot) {
    if (ring.hasHistory(slot, lookBack)) {
      Cut cut = layout.cut;
      priorities.add(slot, cut == null ? ring.errors[slot] : sequenceError(cut, slot));
    }
  }

  /** Takes out what is left of the episode that has that many steps and ends at this key. */
  void discard(long lastKey, long steps) {
    int later = Ring.NONE;
    // Not every buffer has links back, so this looks for the steps that link forward.
    for (long key = lastKey; key >= ring.oldestKey() && steps > 0; key--) {
      int slot = ring.slotOf(key);
      if (ring.next[slot] == later) {
        priorities.remove(slot);
        ring.setOutcome(slot, Layout.DISCARDED);
        size--;
        steps--;
        later = slot;
      }
    }
  }

  /** Returns whether a key is one that a batch can have held. */
  boolean mayHaveIssued(long key) {
    if (key < ring.firstKey || key >= ring.nextKey()) {
      return false;
    }
    if (!linked || key < ring.oldestKey()) {
      return true;
    }
    // A row that is present stops being drawable only by losing its history or its episode.
    int slot = ring.slotOf(key);
    return priorities.isDrawable(slot)
        || ring.outcome(slot) == Layout.DISCARDED
        || !ring.hasHistory(slot, lookBack);
  }

  public void setAlpha(double alpha) {
    Settings changed = settings.withAlpha(alpha);
    double highest = priorities.highestApplied();
    for (float error : ring.errors) {
      if (!Float.isNaN(error)) {
        highest = Math.max(highest, changed.rules().priority(error));
      }
    }
    limit.change(changed.rules(), highest);
    settings = changed;
    priorities.setAlpha(alpha);
  }

  public void clear() {
    for (int slot = 0; slot < ring.capacity; slot++) {
      ring.link(slot, Ring.NONE);
    }
    ring.setKeys(ring.nextKey(), ring.nextKey());
    Arrays.fill(ring.errors, Float.NaN);
    priorities.clear();
    size = 0;
  }

  /**
   * If no slot is taken, returns what comes back to this state. Until then no batch may be drawn,
   * and no episode be left open.
   */
  public Optional<Runnable> wayBackToEmpty() {
    long key = ring.nextKey();
    long addedBefore = added;
    long evictedBefore = evicted;
    Runnable rewind =
        () -> {
          clear();
          ring.setKeys(key, key);
          added = addedBefore;
          evicted = evictedBefore;
        };
    return ring.oldestKey() == key ? Optional.of(rewind) : Optional.empty();
  }

  private int takeSlot(long previousKey) {
    int slot = ring.nextSlot();
    boolean overwrites = ring.isFull();
    ring.advance();
    if (overwrites) {
      evict(slot);
    }
    if (futures != null) {
      futures.forget(slot);
    }
    ring.link(slot, Ring.NONE);
    int previous = previousKey == Ring.NONE ? Ring.NONE : Ring.LOST;
    if (previousKey >= ring.oldestKey()) {
      previous = ring.slotOf(previousKey);
      ring.link(previous, slot);
    }
    if (linked) {
      ring.previous[slot] = previous;
    }
    return slot;
  }

  private void evict(int slot) {
    priorities.remove(slot);
    if (ring.isStep(slot)) {
      size--;
      evicted++;
    }
    if (linked && ring.next[slot] >= 0) {
      int later = ring.next[slot];
      ring.previous[later] = Ring.LOST;
      for (int i = 0; i < lookBack && later >= 0; i++, later = ring.next[later]) {
        priorities.remove(later);
      }
    }
  }

  /** Blends the errors that came with a sequence's steps; NaN unless each of them had one. */
  private float sequenceError(Cut cut, int slot) {

    int count = 0;
    for (; count < cut.length() && slot >= 0; count++, slot = ring.next[slot]) {
      stepErrors[count] = ring.errors[slot];
    }
    return cut.blend(stepErrors, 0, count);
  }
}
