package dev.per4j.agent.internal.engine;

import dev.per4j.agent.internal.network.Network;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.factory.Nd4j;

/** Runs a {@link Chain} of stages on the network's own parameters, without DL4J's layers. */
final class DirectEngine implements Engine {
  /** From this many multiply-adds for a row, a second thread gives more than it costs. */
  private static final long WORK_FOR_THREADS = 1 << 19;

  private static final int MOST_CHOSEN_THREADS = 8;

  private final Network network;
  private final Observation observation;
  private final Chain chain;
  private final Stage[] stages;
  private final Stage last;
  private final long rowSize;
  private final Pass pass;
  private @Nullable DirectUpdater updater;

  private DirectEngine(Network network, Observation observation, int threads, @Nullable Crew shared)
      throws Unsupported {
    this.network = network;
    this.observation = observation;
    this.chain = Chain.of(network, observation);
    this.stages = chain.stages().toArray(Stage[]::new);
    this.last = chain.top();
    this.rowSize = chain.stages().stream().mapToLong(Stage::memory).sum();
    boolean large = chain.stages().stream().mapToLong(Stage::work).sum() >= WORK_FOR_THREADS;
    int cores = Math.min(Runtime.getRuntime().availableProcessors(), MOST_CHOSEN_THREADS);
    IntPredicate oneDnn = OneDnn.suits(network, convolves());
    Crew crew =
        shared != null ? shared : new Crew(threads > 0 ? threads : large ? cores : 1, oneDnn);
    this.pass = new Pass(crew, new Floats(network.parameters()));
  }

  /** Makes the engine, if it honours everything in the network. */
  static DirectEngine of(Network network, Observation observation, int threads) throws Unsupported {
    Class<?> kind = network.model().getClass();
    if (!NativeThreads.hasOpenBlas()) {
      throw new Unsupported("the backend is " + Nd4j.getBackend().getClass().getSimpleName());
    } else if (kind != MultiLayerNetwork.class && kind != ComputationGraph.class) {
      throw new Unsupported("the network is a " + kind.getSimpleName());
    } else if (!network.listeners().isEmpty()) {
      throw new Unsupported("the network has DL4J listeners");
    }
    String part = "the network ";
    try {
      AllowList.check(network.configuration(), Set.of());
      AllowList.checkTraining(network.configuration());
      for (int i = 0; i < network.layers().size(); i++) {
        part = "layer " + i + " ";
        // A frozen layer shows the configuration of the one that it wraps.
        if (network.layers().get(i) instanceof BaseWrapperLayer wrapper) {
          throw new Unsupported("is a " + wrapper.getClass().getSimpleName());
        }
        AllowList.checkTraining(network.layers().get(i).conf());
        AllowList.checkTraining(network.layers().get(i).conf().getLayer());
      }
    } catch (Unsupported e) {
      throw new Unsupported(part + e.getMessage());
    }
    return new DirectEngine(network, observation, threads, null);
  }

  private boolean convolves() {
    return chain.stages().stream().anyMatch(ConvolutionStage.class::isInstance);
  }

  @Override
  public String description() {
    return convolves() ? "convolutional" : "dense";
  }

  @Override
  public Network network() {
    return network;
  }

  @Override
  public int outputs() {
    return last.size;
  }

  @Override
  public long[] inputShape() {
    return chain.inputShape().stream().mapToLong(n -> n).toArray();
  }

  @Override
  public long rowSize() {
    return rowSize;
  }

  @Override
  public Engine on(Network twin, boolean sameThread) {
    try {
      return new DirectEngine(twin, observation, 1, sameThread ? pass.crew : null);
    } catch (Unsupported e) {
      throw new IllegalStateException(
          "the network's configuration has changed: " + e.getMessage(), e);
    }
  }

  @Override
  public boolean isOutgrown() {
    boolean sameUpdater = updater != null && updater.isCurrent();
    return !network.listeners().isEmpty() || !(sameUpdater || DirectUpdater.honours(network));
  }

  @Override
  public void forward(Inputs inputs, int rows, float[] outputs) {
    forward(inputs, rows, outputs, false);
  }

  private void forward(Inputs inputs, int rows, float[] outputs, boolean training) {
    pass.inputs = inputs;
    pass.rows = rows;
    pass.training = training;
    pass.crew.startPass(rows);
    for (Stage stage : stages) {
      stage.reserve(pass);
      stage.forward(pass);
    }
    for (int unit = 0; unit < last.size; unit++) {
      for (int row = 0; row < rows; row++) {
        outputs[row * last.size + unit] = last.values.get(place(row, unit));
      }
    }
  }

  private int place(int row, int unit) {
    return last.byRow ? row * last.size + unit : unit * pass.rows + row;
  }

  @Override
  public double gradient(
      Inputs inputs, int rows, float[] outputs, Consumer<float[]> loss, LongSupplier seed) {
    forward(inputs, rows, outputs, true);
    loss.accept(outputs);
    for (int unit = 0; unit < last.size; unit++) {
      for (int row = 0; row < rows; row++) {
        last.errors.set(place(row, unit), outputs[row * last.size + unit]);
      }
    }
    pass.gradient = updater().gradient();
    for (int i = stages.length - 1; stages[i].learns; i--) {
      stages[i].backward(pass);
    }
    return pass.blas().norm(pass.gradient);
  }

  @Override
  public void update(float gradientFactor, double stepFactor) {
    updater().apply(gradientFactor, stepFactor);
  }

  @Override
  public void follow(Engine leader, double tau) {
    Floats source = ((DirectEngine) leader).pass.parameters;
    if (tau == 1) {
      pass.parameters.copy(source, 0, 0, source.length());
    } else {
      pass.blas().scale((float) (1 - tau), pass.parameters, 0, source.length());
      pass.blas().add((float) tau, source, 0, pass.parameters, 0, source.length());
    }
  }

  private DirectUpdater updater() {
    if (updater == null || !updater.isCurrent()) {
      updater = new DirectUpdater(network, pass.crew);
    }
    return updater;
  }
}
