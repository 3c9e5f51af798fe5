package dev.per4j.agent;

import dev.per4j.agent.internal.network.Backend;
import dev.per4j.agent.internal.network.Network;
import dev.per4j.agent.internal.network.Standalone;
import dev.per4j.agent.internal.network.Trainability;
import dev.per4j.internal.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.shade.guava.collect.MapMaker;

/** Makes the usual DL4J network, and loads any. */
public final class Networks {
  /** The heads of the networks that {@link #load} returned, for as long as those live. */
  private static final Map<Model, Head> SAVED_HEADS = new MapMaker().weakKeys().makeMap();

  private Networks() {}

  /**
   * Returns dense ReLU layers and a linear output, trained by Adam. As in PyTorch, weights and
   * biases start uniform within 1 / sqrt(the layer's inputs) of 0.
   *
   * @param outputs the number of actions, and one more for a dueling agent
   */
  public static MultiLayerNetwork dense(
      int inputs, List<Integer> hidden, int outputs, double learningRate, long seed) {
    Checks.atLeast("a layer's width", inputs, 1);
    return new Draft(InputType.feedForward(inputs), inputs)
        .finish(hidden, outputs, learningRate, seed);
  }

  /**
   * Returns convolutions with ReLU, followed by what {@link #dense} makes. The task's observations
   * are frames, or floats of height x width, with any channels first or last, whichever is shorter.
   *
   * @param convolutions may be empty, and then the task may be any
   */
  public static MultiLayerNetwork convolutional(
      Task task,
      List<Convolution> convolutions,
      List<Integer> hidden,
      int outputs,
      double learningRate,
      long seed) {
    if (convolutions.isEmpty()) {
      return dense(task.inputSize(), hidden, outputs, learningRate, seed);
    }
    var picture = picture(task);
    if (picture == null) {
      throw new IllegalArgumentException(
          "convolutions need pictures, but the observations have the shape " + task.shape());
    }
    var draft = new Draft(picture, picture.getChannels());
    int height = (int) picture.getHeight();
    int width = (int) picture.getWidth();
    for (Convolution layer : convolutions) {
      if (layer.kernel() > Math.min(height, width)) {
        throw new IllegalArgumentException(
            "the convolution %s does not fit the picture, which is %s x %s where that layer gets it"
                .formatted(layer, height, width));
      }
      height = layer.windows(height);
      width = layer.windows(width);
      var builder = new ConvolutionLayer.Builder(layer.kernel(), layer.kernel());
      builder.stride(layer.stride(), layer.stride()).dataFormat(picture.getFormat());
      draft.inputs *= (long) layer.kernel() * layer.kernel();
      draft.add(builder.activation(Activation.RELU), layer.filters());
    }
    draft.inputs *= (long) height * width;
    return draft.finish(hidden, outputs, learningRate, seed);
  }

  /**
   * Returns convolutions that suit a task's frames: those of Mnih et al. (2015) from 60 pixels a
   * side, the one of MinAtar's network below 16, and none for floats.
   */
  public static List<Convolution> convolutionsFor(Task task) {
    int side = task.frames() == 0 ? 0 : Math.min(task.shape().get(1), task.shape().get(2));
    String layers =
        side >= 150
            ? "32x8/4 64x4/2 64x4/2 64x3"
            : side >= 60
                ? "32x8/4 64x4/2 64x3"
                : side >= 30 ? "32x4/2 64x4/2 64x3" : side >= 16 ? "32x4/2 64x3" : "16x3";
    return side < 3 ? List.of() : Stream.of(layers.split(" ", -1)).map(Convolution::parse).toList();
  }

  /** Returns the dense layers that go with {@link #convolutionsFor}. */
  public static List<Integer> hiddenFor(Task task) {
    return switch (convolutionsFor(task).size()) {
      case 0 -> List.of(64, 64);
      case 1 -> List.of(128);
      case 2 -> List.of(256);
      default -> List.of(512);
    };
  }

  private static InputType.@Nullable InputTypeConvolutional picture(Task task) {
    List<Integer> shape = new ArrayList<>(task.inputShape());
    if (shape.size() == 2) {
      shape.add(0, 1);
    }
    if (shape.size() != 3) {
      return null;
    }
    return task.frames() == 0 && shape.get(2) < shape.get(0)
        ? new InputType.InputTypeConvolutional(
            shape.get(0), shape.get(1), shape.get(2), CNN2DFormat.NHWC)
        : new InputType.InputTypeConvolutional(
            shape.get(1), shape.get(2), shape.get(0), CNN2DFormat.NCHW);
  }

  /** A network's layers so far. */
  private static final class Draft {
    /** A layer's parameters: how many there are, and the inputs of one of its units. */
    private record Size(int parameters, long inputs) {}

    private final InputType input;
    private final List<Layer> layers = new ArrayList<>();
    private final List<Size> sizes = new ArrayList<>();
    private int parameters;
    private long inputs;

    Draft(InputType input, long inputs) {
      Backend.prepare();
      this.input = input;
      this.inputs = inputs;
    }

    void add(FeedForwardLayer.Builder<?> layer, int units) {
      Checks.between("a layer's width", units, 1, Network.MAX_PARAMETERS);
      long size = (Math.min(inputs, Integer.MAX_VALUE) + 1) * units;
      parameters =
          (int)
              Checks.between(
                  "the number of parameters", parameters + size, 1, Network.MAX_PARAMETERS);
      sizes.add(new Size((int) size, inputs));
      layers.add(layer.nOut(units).build());
      inputs = units;
    }

    MultiLayerNetwork finish(List<Integer> hidden, int outputs, double learningRate, long seed) {
      Checks.positive("learningRate", learningRate);
      hidden.forEach(units -> add(new DenseLayer.Builder().activation(Activation.RELU), units));
      add(new OutputLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY), outputs);
      float[] values = Trainability.allocate(parameters, () -> new float[parameters]);
      var random = new SplittableRandom(seed);
      int next = 0;
      for (Size size : sizes) {
        double bound = 1 / Math.sqrt((double) size.inputs);
        for (int end = next + size.parameters; next < end; next++) {
          values[next] = (float) random.nextDouble(-bound, bound);
        }
      }
      var conf = new NeuralNetConfiguration.Builder().seed(seed).updater(new Adam(learningRate));
      var network =
          new MultiLayerNetwork(
              conf.list(layers.toArray(Layer[]::new)).setInputType(input).build());
      network.init(Nd4j.createFromArray(values), false);
      return network;
    }
  }

  /**
   * Loads a {@code MultiLayerNetwork} or a {@code ComputationGraph} with its updater's state, from
   * a file of ours or of DL4J's {@code ModelSerializer}. Unlike that class, this never reaches Java
   * deserialization: it skips a file's preprocessor and normalizer.
   *
   * <p>The network is the one that was trained. An agent that is built on it takes the file's
   * scaling and dueling head, whatever its task and builder say, and so gives the same values. The
   * network's own {@code output} applies neither; for values alone, use {@link Policy#load}.
   *
   * @throws IOException if the file is damaged, or names a class that is no part of a network
   */
  public static Model load(Path file) throws IOException {
    return ModelFile.read(file, true, Networks::rememberHead);
  }

  /** As {@link #load(Path)}, from a stream such as a resource. The caller closes the stream. */
  public static Model load(InputStream in) throws IOException {
    return ModelFile.read(in, true, Networks::rememberHead);
  }

  private static Model rememberHead(ModelFile saved) {
    if (saved.head() != null) {
      SAVED_HEADS.put(saved.network().model(), saved.head());
    }
    return saved.network().model();
  }

  /** Returns the head that a network was saved with, for this task, or else the one asked for. */
  static Head headOf(Network network, Head asked) {
    Head saved = SAVED_HEADS.get(network.model());
    if (saved == null && Standalone.isOne(network)) {
      return new Head(asked.task().withScaling(Scaling.NONE), false);
    }
    return saved == null
        ? asked
        : new Head(asked.task().withScaling(saved.task().scaling()), saved.dueling());
  }
}
