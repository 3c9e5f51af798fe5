package dev.per4j.agent;

import static java.util.Arrays.copyOfRange;

import dev.per4j.agent.internal.engine.Engine;
import dev.per4j.agent.internal.engine.Inputs;
import dev.per4j.agent.internal.network.Network;
import dev.per4j.internal.Checks;
import dev.per4j.internal.Heap;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows of raw observations and their action values. Acting, learning and deployment all go through
 * here, so they cannot disagree. Load rows, evaluate them, and then read their values, which are in
 * the network's units.
 */
final class QFunction {
  /** The most values that a pass may hold, in all of its rows and layers. */
  private static final int MAX_PASS = 1 << 28;

  /** A user's rows are evaluated in passes of about that many values. */
  private static final int SLICE = 1 << 22;

  Head head;
  Engine engine;
  private final int inputSize;
  private final int actions;
  private final Inputs inputs;
  private float[] floats = {};
  private byte[] pixels = {};
  private int capacity;
  private int trainedRows;
  private float[] outputs = {};
  private float[] values = {};

  private QFunction(Head head, Engine engine, Inputs inputs) {
    if (engine.outputs() != head.outputs()) {
      throw new IllegalArgumentException(
          "network has %s outputs, but needs %s: one for each action%s"
              .formatted(
                  engine.outputs(),
                  head.outputs(),
                  head.dueling() ? ", after one for the state" : ""));
    }
    this.head = head;
    this.engine = engine;
    this.inputs = inputs;
    this.inputSize = task().inputSize();
    this.actions = task().actions();
  }

  static QFunction of(Network network, Head head, boolean forceGeneral, int threads) {
    Engine engine = Engine.of(network, head.task().observation(), forceGeneral, threads);
    return new QFunction(head, engine, new Inputs());
  }

  /** Returns the same function on another network of the same configuration. */
  QFunction on(Network twin) {
    return new QFunction(head, engine.on(twin, false), new Inputs());
  }

  /** Returns the function on a copy of the network. Rows loaded into one are loaded into both. */
  QFunction target() {
    return new QFunction(head, engine.on(network().copy(), true), inputs);
  }

  void setScaling(Scaling scaling) {
    head = new Head(task().withScaling(scaling), head.dueling());
  }

  Task task() {
    return head.task();
  }

  Network network() {
    return engine.network();
  }

  /** Loads whole rows from {@code firstRow} on, and returns how many. */
  int load(float[] observations, int firstRow) {
    int rows = reserve(observations.length, firstRow, false);
    task().scaling().apply(observations, floats, firstRow * inputSize);
    inputs.show(floats);
    return rows;
  }

  int load(byte[] stacks, int firstRow) {
    int rows = reserve(stacks.length, firstRow, true);
    System.arraycopy(stacks, 0, pixels, firstRow * inputSize, stacks.length);
    inputs.show(pixels);
    return rows;
  }

  /** Loads rows without copying them, so they must not change until they have been evaluated. */
  void borrow(byte[] stacks) {
    reserve(stacks.length, 0, true);
    inputs.show(stacks);
  }

  /** Loads the one observation that a user gave. */
  QFunction loadOne(float[] observation) {
    Checks.finite("observation", observation);
    load(observation, 0);
    Checks.length("observation", observation.length, inputSize);
    return this;
  }

  QFunction loadOne(byte[] stack) {
    load(stack, 0);
    Checks.length("observation", stack.length, inputSize);
    return this;
  }

  private int reserve(int length, int firstRow, boolean bytes) {
    if (bytes != task().frames() > 0) {
      throw new IllegalArgumentException(
          bytes
              ? "observation is bytes, but this task has floats"
              : "observation is floats, but this task has a stack of byte frames");
    }
    if (length == 0 || length % inputSize != 0) {
      Checks.length("observation", length, inputSize);
    }
    int rows = firstRow + length / inputSize;
    if (rows > capacity) {
      Checks.between(
          "the batch size for this network", rows, 1, Math.max(1, MAX_PASS / engine.rowSize()));
      // The engine's values and their gradients count against a limit as large as the heap.
      double memory = 2.0 * Float.BYTES * rows * engine.rowSize();
      String what = "a batch of " + rows;
      int size = rows * inputSize;
      if (bytes) {
        pixels = Heap.allocate(what, memory, () -> Arrays.copyOf(pixels, size));
      } else {
        floats = Heap.allocate(what, memory, () -> Arrays.copyOf(floats, size));
      }
      capacity = rows;
    }
    return length / inputSize;
  }

  /** Returns the action values of the loaded rows, in an array that the next call overwrites. */
  float[] evaluate(int rows) {
    try {
      reserveResults(rows);
      engine.forward(inputs, rows, outputs);
    } catch (OutOfMemoryError e) {
      throw tooLarge(rows, e);
    }
    head.apply(outputs, values, rows);
    return values;
  }

  private void reserveResults(int rows) {
    if (rows * actions > values.length) {
      outputs = new float[rows * head.outputs()];
      values = new float[rows * actions];
    }
  }

  /** The limits on direct and native memory follow the heap's. */
  private static IllegalArgumentException tooLarge(int rows, OutOfMemoryError cause) {
    return new IllegalArgumentException(
        "a batch of %s does not fit in memory; use a smaller one, or start Java with an -Xmx above %sm"
            .formatted(rows, Runtime.getRuntime().maxMemory() >> 20),
        cause);
  }

  /** Returns a new array with the action values of a user's observations, in the task's units. */
  float[] valuesOf(float[] observations) {
    Checks.finite("observation", observations);
    return valuesOf(
        observations.length, (from, to) -> load(copyOfRange(observations, from, to), 0));
  }

  float[] valuesOf(byte[] stacks) {
    return valuesOf(stacks.length, (from, to) -> load(copyOfRange(stacks, from, to), 0));
  }

  private float[] valuesOf(int length, IntBinaryOperator loadRange) {
    long size = (long) (length / inputSize) * actions;
    Checks.between("the number of action values", size, 0, MAX_PASS);
    float[] all =
        Heap.allocate("the result", (double) Float.BYTES * size, () -> new float[(int) size]);
    long slice = Math.max(1, SLICE / engine.rowSize()) * inputSize;
    int from = 0;
    do {
      int to = length % inputSize == 0 ? (int) Math.min(length, from + slice) : length;
      int rows = loadRange.applyAsInt(from, to);
      System.arraycopy(evaluate(rows), 0, all, from / inputSize * actions, rows * actions);
      from = to;
    } while (from < length);
    for (int i = 0; i < all.length; i++) {
      all[i] *= task().scaling().valueScale();
    }
    return all;
  }

  /**
   * Runs {@link Engine#gradient}.
   *
   * @param loss is {@linkplain #throughHead wrapped}
   */
  double gradient(int rows, Consumer<float[]> loss, LongSupplier seed) {
    trainedRows = rows;
    try {
      reserveResults(rows);
      return engine.gradient(inputs, rows, outputs, loss, seed);
    } catch (OutOfMemoryError e) {
      throw tooLarge(rows, e);
    }
  }

  /** Turns a loss that sees action values into one that sees the network's outputs. */
  Consumer<float[]> throughHead(Consumer<float[]> loss) {
    return unused -> {
      head.apply(outputs, values, trainedRows);
      loss.accept(values);
      head.reverse(values, outputs, trainedRows);
    };
  }

  float value(int row, int action) {
    return values[row * actions + action];
  }

  /**
   * Returns a row's legal action of the highest value, or -1 if none is legal. A NaN counts as
   * highest, so that it is noticed.
   *
   * @param legal holds the row's mask from {@code legalFrom} on, or is null if all are legal
   */
  int best(int row, boolean @Nullable [] legal, int legalFrom) {
    int best = -1;
    for (int a = 0; a < actions; a++) {
      if ((legal == null || legal[legalFrom + a])
          && (best < 0 || Float.compare(value(row, a), value(row, best)) > 0)) {
        best = a;
      }
    }
    return best;
  }

  /** Returns the action to take in a row. */
  int greedy(int row, boolean @Nullable [] legal) {
    int action = best(row, legal, 0);
    if (!Float.isFinite(value(row, action))) {
      throw new DivergenceException(
          "an action's value is " + value(row, action), network().iteration());
    }
    return action;
  }

  /** Evaluates the one loaded row, and returns its greedy action. */
  int act(boolean @Nullable [] legal) {
    task().countLegal(legal);
    evaluate(1);
    return greedy(0, legal);
  }
}
