package dev.per4j.agent.internal.engine;

import dev.per4j.agent.internal.network.HostMemory;
import dev.per4j.agent.internal.network.Network;
import dev.per4j.agent.internal.network.PassMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * Runs any network through DL4J's layers and updater, on any backend. Each pass takes all of its
 * temporary arrays from one workspace, which the thread's engines share.
 */
final class GeneralEngine implements Engine {
  private final Network network;
  private final long[] shape;
  private final boolean turned;
  private final int outputs;
  private final long rowSize;
  private final String reason;
  private final PassMemory memory = new PassMemory();
  private Gradient gradient = new DefaultGradient();
  private List<INDArray> learned = List.of();
  private int lastRows = 1;
  private @Nullable DirectUpdater direct;
  private @Nullable Object checkedUpdater;

  private GeneralEngine(
      Network network, long[] shape, boolean turned, int outputs, long rowSize, String reason) {
    this.turned = turned;
    this.reason = reason;
    this.network = network;
    this.shape = shape;
    this.outputs = outputs;
    this.rowSize = rowSize;
  }

  /**
   * Finds the form in which a network takes an input: as it is, flat, with one channel, or turned.
   */
  static GeneralEngine fit(Network network, Observation observation, String reason) {
    List<Integer> input = observation.shape();
    List<Integer> oneChannel = Stream.concat(Stream.of(1), input.stream()).toList();
    List<Integer> last = observation.frames() ? observation.channelsLast() : input;
    RuntimeException first = null;
    for (List<Integer> form :
        Stream.of(input, List.of(observation.size()), oneChannel, last).distinct().toList()) {
      boolean turned = observation.frames() && form.size() == 3 && !form.equals(input);
      long[] shape = LongStream.concat(LongStream.of(2), form.stream().mapToLong(n -> n)).toArray();
      long[] output;
      long values = 0;
      var memory = new PassMemory();
      try (MemoryWorkspace scope = memory.open()) {
        INDArray zeros = Nd4j.zeros(network.parameters().dataType(), shape);
        output = network.forward(zeros, false, memory).shape();
        for (var layer : network.layers()) {
          values += layer.input() == null ? 0 : layer.input().length();
        }
      } catch (RuntimeException e) {
        first = first == null ? e : first;
        continue;
      } finally {
        network.clear();
      }
      if (output.length != 2 || output[0] != shape[0]) {
        throw new IllegalArgumentException(
            "network must give one row of values for each observation, but gives %s for %s"
                .formatted(Arrays.toString(output), Arrays.toString(shape)));
      }
      long rowSize = Math.max(observation.size(), values / shape[0]) + output[1];
      return new GeneralEngine(network, shape, turned, (int) output[1], rowSize, reason);
    }
    throw new IllegalArgumentException(
        "network does not take observations of shape %s: %s"
            .formatted(input, first == null ? "" : first.getMessage()),
        first);
  }

  @Override
  public String description() {
    return "dl4j, because " + reason;
  }

  @Override
  public Network network() {
    return network;
  }

  @Override
  public int outputs() {
    return outputs;
  }

  @Override
  public long[] inputShape() {
    return Arrays.copyOfRange(shape, 1, shape.length);
  }

  @Override
  public long rowSize() {
    return rowSize;
  }

  @Override
  public Engine on(Network twin, boolean sameThread) {
    return new GeneralEngine(twin, shape, turned, outputs, rowSize, reason);
  }

  @Override
  public void forward(Inputs inputs, int rows, float[] into) {
    try (MemoryWorkspace scope = memory.open()) {
      download(network.forward(upload(inputs, rows), false, memory), into);
    } finally {
      network.clear();
    }
  }

  @Override
  public double gradient(
      Inputs inputs, int rows, float[] into, Consumer<float[]> loss, LongSupplier seed) {
    network.updater(); // Its first use allocates the gradient, which must outlive the workspace.
    if (learned.isEmpty()) {
      learned = ranges(network.model().getGradientsViewArray(), true);
    }
    lastRows = rows;
    Nd4j.getRandom().setSeed(seed.getAsLong());
    try (MemoryWorkspace scope = memory.open()) {
      INDArray input = upload(inputs, rows);
      download(network.forward(input, true, memory), into);
      loss.accept(into);
      INDArray outputGradient = upload(new Inputs().show(into), new long[] {rows, outputs});
      gradient = network.backward(outputGradient, memory);
      network.finishGradient(input, outputGradient);
      double squares = 0;
      for (INDArray range : learned) {
        squares += Nd4j.getBlasWrapper().dot(range, range);
      }
      return Math.sqrt(squares);
    } finally {
      network.clear();
    }
  }

  @Override
  public void update(float gradientFactor, double stepFactor) {
    // Without miniBatch, DL4J steps by the sum over the rows and not by their mean.
    boolean mean = network.layers().get(0).conf().isMiniBatch();
    float factor = mean ? gradientFactor : gradientFactor * lastRows;
    DirectUpdater shortcut = directUpdater();
    if (shortcut != null) {
      shortcut.apply(factor, stepFactor);
    } else {
      updateByDl4j(factor, stepFactor);
    }
    try (MemoryWorkspace scope = memory.open()) {
      network.model().applyConstraints(network.iteration() + 1, network.epoch());
    }
  }

  private void updateByDl4j(float gradientFactor, double stepFactor) {
    try (MemoryWorkspace scope = memory.open()) {
      scaleLearned(gradientFactor);
    }
    network.updater().update(gradient, network.iteration(), network.epoch(), 1, memory);
    try (MemoryWorkspace scope = memory.open()) {
      scaleLearned(stepFactor);
      add(-1, network.model().getGradientsViewArray());
    }
  }

  /** ND4J's own Adam takes as long as a whole forward pass, so go round it where that is safe. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable DirectUpdater directUpdater() {
    if (network.updater() != checkedUpdater) {
      checkedUpdater = network.updater();
      direct =
          DirectUpdater.honours(network)
              ? new DirectUpdater(network, new Crew(1, rows -> false))
              : null;
    }
    return network.listeners().isEmpty() ? direct : null; // Listeners may read DL4J's step.
  }

  @Override
  public void follow(Engine leader, double tau) {
    INDArray source = leader.network().parameters();
    try (MemoryWorkspace scope = memory.open()) {
      if (tau == 1) {
        network.parameters().assign(source);
      } else {
        network.parameters().muli(1 - tau);
        add(tau, source);
        List<INDArray> statistics = ranges(source, false);
        List<INDArray> own = ranges(network.parameters(), false);
        for (int i = 0; i < own.size(); i++) {
          own.get(i).assign(statistics.get(i)); // They are running averages already.
        }
      }
    }
  }

  private void add(double factor, INDArray values) {
    INDArray parameters = network.parameters();
    Nd4j.getBlasWrapper()
        .level1()
        .axpy(parameters.length(), factor, values.reshape(parameters.shape()), parameters);
  }

  private void scaleLearned(double factor) {
    if (factor != 1) {
      learned.forEach(range -> range.muli(factor));
    }
  }

  /**
   * Returns the parts of a flat array that belong to learned parameters, or else to the running
   * statistics of batch normalisation, whose changes DL4J passes along with the gradient.
   */
  private List<INDArray> ranges(INDArray all, boolean ofLearned) {
    List<INDArray> ranges = new ArrayList<>();
    long start = 0;
    long end = 0;
    for (var part : network.parts()) {
      for (var parameter : part.paramTable(false).entrySet()) {
        long length = parameter.getValue().length();
        if (part.updaterDivideByMinibatch(parameter.getKey()) != ofLearned) {
          addRange(all, start, end, ranges);
          start = end + length;
        }
        end += length;
      }
    }
    addRange(all, start, end, ranges);
    return ranges;
  }

  private static void addRange(INDArray all, long start, long end, List<INDArray> ranges) {
    if (end > start) {
      ranges.add(all.reshape(all.length()).get(NDArrayIndex.interval(start, end)));
    }
  }

  private INDArray upload(Inputs inputs, int rows) {
    long[] all = turned ? new long[] {rows, shape[3], shape[1], shape[2]} : shape.clone();
    all[0] = rows;
    return turned ? upload(inputs, all).permute(0, 2, 3, 1).dup('c') : upload(inputs, all);
  }

  private INDArray upload(Inputs values, long[] dimensions) {
    int length = (int) LongStream.of(dimensions).reduce(1, (a, b) -> a * b);
    INDArray array =
        dimensions.length == 2
            ? memory.matrix(DataType.FLOAT, dimensions[0], dimensions[1], 'c')
            : Nd4j.createUninitialized(DataType.FLOAT, dimensions, 'c');
    HostMemory.write(array, floats -> values.copyTo(floats, length));
    return array.castTo(network.parameters().dataType());
  }

  private static void download(INDArray matrix, float[] into) {
    int rows = (int) matrix.size(0);
    int columns = (int) matrix.size(1);
    long rowStride = matrix.stride(0);
    long columnStride = matrix.stride(1);
    Nd4j.getExecutioner().commit();
    var data = matrix.data();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        into[row * columns + column] = data.getFloat(row * rowStride + column * columnStride);
      }
    }
  }
}
