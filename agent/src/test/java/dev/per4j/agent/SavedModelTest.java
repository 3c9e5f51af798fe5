package dev.per4j.agent;

import static dev.per4j.agent.Fixtures.adam;
import static dev.per4j.agent.Fixtures.linear;
import static dev.per4j.agent.Fixtures.relu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.per4j.gym.Space;
import dev.per4j.replay.Batch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Every way to open a saved model gives its agent's values, and a new agent goes on from them. */
class SavedModelTest {
  private static final List<Integer> PICTURE = List.of(2, 3, 3);
  private static final int SIZE = 18;
  private static final float FAR = 1e6f;

  enum Kind {
    STACK,
    DOUBLES_WITH_LOSS_LAYER,
    GRAPH,
    CONVOLUTION,
    CONVOLUTIONAL_GRAPH
  }

  enum Input {
    FLOATS,
    SCALED,
    FRAMES
  }

  static List<Arguments> mixes() {
    List<Arguments> mixes = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (Input input : Input.values()) {
        mixes.add(arguments(kind, input, false, 3));
        mixes.add(arguments(kind, input, true, 3));
      }
      mixes.add(arguments(kind, Input.FLOATS, true, 3000));
      mixes.add(arguments(kind, Input.SCALED, false, 3000));
    }
    return mixes;
  }

  private static Model network(Kind kind, int outputs) {
    return switch (kind) {
      case STACK -> Networks.dense(SIZE, List.of(8), outputs, 1e-3, 1);
      case DOUBLES_WITH_LOSS_LAYER ->
          Fixtures.stack(
              adam().dataType(DataType.DOUBLE),
              relu(SIZE, 8).hasLayerNorm(true).hasBias(false).build(),
              relu(8, outputs).activation(Activation.IDENTITY).build(),
              new LossLayer.Builder(LossFunction.L2).activation(Activation.IDENTITY).build());
      case GRAPH ->
          new ComputationGraph(
              adam()
                  .graphBuilder()
                  .addInputs("in")
                  .addLayer("left", relu(SIZE, 4).build(), "in")
                  .addLayer("right", relu(SIZE, 5).build(), "in")
                  .addVertex("all", new MergeVertex(), "right", "in", "left")
                  .addLayer("out", linear(SIZE + 9, outputs).build(), "all")
                  .setOutputs("out")
                  .build());
      case CONVOLUTION -> convolution(outputs);
      case CONVOLUTIONAL_GRAPH -> convolution(outputs).toComputationGraph();
    };
  }

  private static MultiLayerNetwork convolution(int outputs) {
    var first = new ConvolutionLayer.Builder(2, 2).nOut(3).activation(Activation.RELU).build();
    var conf = adam().list(first, linear(12, outputs).build());
    var network =
        new MultiLayerNetwork(conf.setInputType(InputType.convolutional(3, 3, 2)).build());
    network.init();
    return network;
  }

  @ParameterizedTest(name = "{0}, {1}, dueling {2}, {3} actions")
  @MethodSource("mixes")
  void allAgreeAndTrainingGoesOn(
      Kind kind, Input input, boolean dueling, int actions, @TempDir Path dir) throws IOException {
    Task task = new Task(PICTURE, actions, input == Input.FRAMES ? 1 : 0, false, Scaling.NONE);
    if (input == Input.SCALED) { // Bounds so far from 0 that folding them into weights fails.
      task = task.withScaling(Space.box(filled(FAR), filled(FAR + 1)));
    }
    if (input != Input.FLOATS) {
      task = task.withScaling(task.scaling().withValueScale(0.3));
    }
    Batch batch = Fixtures.randomBatch(task, 5);
    byte[] frames = new byte[4 * SIZE];
    new Random(1).nextBytes(frames);
    float[] floats = new float[frames.length];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = Byte.toUnsignedInt(frames[i]) / 255f + (input == Input.SCALED ? FAR : 0);
    }
    if (input == Input.SCALED) {
      Arrays.fill(batch.observations(), FAR + 0.25f);
      Arrays.fill(batch.nextObservations(), FAR + 0.75f);
    }
    Dqn agent =
        Dqn.builder(network(kind, actions + (dueling ? 1 : 0)), task).dueling(dueling).build();
    agent.learn(batch);
    agent.updateTarget();
    Path file = dir.resolve("model.zip");
    agent.save(file);
    assertThat(Files.size(file)).isLessThan(3_000_000);

    boolean bytes = input == Input.FRAMES;
    float[] values = bytes ? agent.actionValues(frames) : agent.actionValues(floats);
    Policy policy = Policy.load(file);
    assertThat(policy.task()).isEqualTo(task);
    assertThat(bytes ? policy.actionValues(frames) : policy.actionValues(floats)).isEqualTo(values);
    Model plain =
        agent.network() instanceof ComputationGraph
            ? ModelSerializer.restoreComputationGraph(file.toFile())
            : ModelSerializer.restoreMultiLayerNetwork(file.toFile());
    var shape = kind.name().startsWith("CONVOLUTION") ? PICTURE : List.of(SIZE);
    Dl4jTwin.assertClose(Dl4jTwin.values(plain, floats, shape), values);

    if (actions == 3) { // A wider head has no layer of its own to be known by.
      Dqn onPlain = Dqn.builder(plain, task).dueling(dueling).build();
      Dl4jTwin.assertClose(
          bytes ? onPlain.actionValues(frames) : onPlain.actionValues(floats), values);
      onPlain.learn(batch);
      assertThat(onPlain.updates()).isOne();
    }

    Dqn alike = Dqn.builder(Networks.load(file), task).dueling(dueling).build();
    Dqn unaware = Dqn.builder(Networks.load(file), task.withScaling(Scaling.NONE)).build();
    agent.learn(batch);
    for (Dqn next : List.of(alike, unaware)) {
      assertThat(bytes ? next.actionValues(frames) : next.actionValues(floats)).isEqualTo(values);
      next.learn(batch);
      assertThat(next.parameters()).isEqualTo(agent.parameters());
    }
  }

  private static float[] filled(float value) {
    float[] values = new float[SIZE];
    Arrays.fill(values, value);
    return values;
  }
}
