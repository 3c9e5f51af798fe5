package dev.per4j.agent;

import static dev.per4j.agent.Fixtures.adam;
import static dev.per4j.agent.Fixtures.linear;
import static dev.per4j.agent.Fixtures.randomBatch;
import static dev.per4j.agent.Fixtures.relu;
import static dev.per4j.agent.Fixtures.stack;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.per4j.replay.Batch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.constraint.MaxNormConstraint;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.transferlearning.TransferLearningHelper;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The general engine against DL4J's own {@code output} and {@code fit}. */
class AnyNetworkTest {
  private static Arguments of(String name, List<Integer> shape, Supplier<Model> network) {
    return arguments(name, shape, network);
  }

  static Stream<Arguments> networks() {
    List<Integer> vector = List.of(5);
    return Stream.of(
        of("convolution", List.of(2, 6, 6), AnyNetworkTest::convolutional),
        of("graph", vector, AnyNetworkTest::branching),
        of("convolutional graph", List.of(2, 6, 6), () -> convolutional().toComputationGraph()),
        of(
            "penalties, constraints and momentum",
            vector,
            () ->
                stack(
                    adam().updater(new Nesterovs(0.05)).l2(0.01),
                    relu(5, 8).constrainWeights(new MaxNormConstraint(0.5, 0)).build(),
                    relu(8, 8)
                        .hasLayerNorm(true)
                        .weightDecay(0.1)
                        .gradientNormalization(GradientNormalization.RenormalizeL2PerParamType)
                        .build(),
                    linear(8, 3).build())),
        of(
            "frozen layer, doubles, summed rows",
            vector,
            () ->
                stack(
                    adam().updater(new Sgd(0.01)).dataType(DataType.DOUBLE).miniBatch(false),
                    new FrozenLayer(relu(5, 8).build()),
                    linear(8, 3).build())),
        of(
            "batch normalisation and a loss layer",
            vector,
            () ->
                stack(
                    adam().updater(new Sgd(0.05)),
                    relu(5, 8).activation(Activation.TANH).build(),
                    new BatchNormalization.Builder().nIn(8).nOut(8).build(),
                    relu(8, 3).activation(Activation.IDENTITY).build(),
                    new LossLayer.Builder(LossFunction.L2)
                        .activation(Activation.IDENTITY)
                        .build())),
        of(
            "recurrent",
            List.of(2, 4),
            () ->
                stack(
                    adam(),
                    new LastTimeStep(
                        new LSTM.Builder().nIn(2).nOut(4).activation(Activation.TANH).build()),
                    linear(4, 3).build())));
  }

  static MultiLayerNetwork convolutional() {
    var conf =
        adam()
            .updater(new Sgd(0.02))
            .list(
                new ConvolutionLayer.Builder(3, 3).nOut(4).activation(Activation.RELU).build(),
                new BatchNormalization(),
                new SubsamplingLayer.Builder(2, 2).stride(2, 2).build(),
                linear(16, 3).build())
            .setInputType(InputType.convolutional(6, 6, 2));
    var network = new MultiLayerNetwork(conf.build());
    network.init();
    return network;
  }

  static ComputationGraph branching() {
    var conf =
        adam()
            .graphBuilder()
            .addInputs("in")
            .addLayer("trunk", relu(5, 8).build(), "in")
            .addLayer("left", relu(8, 8).build(), "trunk")
            .addVertex("skip", new ElementWiseVertex(ElementWiseVertex.Op.Add), "trunk", "left")
            .addVertex("both", new MergeVertex(), "skip", "in")
            .addLayer("out", linear(13, 3).build(), "both")
            .setOutputs("out");
    var graph = new ComputationGraph(conf.build());
    graph.init();
    return graph;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("networks")
  void learnsAsDl4jFits(
      String name, List<Integer> shape, Supplier<Model> networks, @TempDir Path dir)
      throws IOException {
    Dqn agent = Dl4jTwin.learnAlike(networks, shape, 8, 4, true);
    float[] observations = randomBatch(agent.task().inputSize(), 3, 8).observations();
    agent.save(dir.resolve("model.zip"));
    assertThat(Policy.load(dir.resolve("model.zip")).actionValues(observations))
        .containsExactly(agent.actionValues(observations), within(1e-5f));
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void frozenLayerStaysAsItIsOnTheChosenEngine(boolean graph, boolean withBackprop) {
    Supplier<Model> networks =
        () -> {
          var layer = relu(5, 8).build();
          var frozen = withBackprop ? new FrozenLayerWithBackprop(layer) : new FrozenLayer(layer);
          var network = stack(adam(), frozen, linear(8, 3).build());
          return graph ? network.toComputationGraph() : network;
        };
    Dqn agent = Dl4jTwin.learnAlike(networks, List.of(5), 8, 4, false);
    assertThat(Arrays.copyOf(agent.parameters(), 6 * 8))
        .containsExactly(
            Arrays.copyOf(networks.get().params().toFloatVector(), 6 * 8), within(1e-12f));
    assertThat(agent.engine()).startsWith("dl4j, because layer 0 is a FrozenLayer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void trainedLayerStaysFrozenAfterTransferOrIsRefused(boolean asGraph) {
    MultiLayerNetwork stack = Networks.dense(5, List.of(8), 3, 1e-2, 1);
    ComputationGraph graph = stack.toComputationGraph();
    Model trained = asGraph ? graph : stack;
    Batch batch = randomBatch(5, 3, 4);
    Dqn.builder(trained, Task.of(5, 3)).build().learn(batch);

    var tuning = new FineTuneConfiguration.Builder().seed(1).build();
    Model transferred =
        asGraph
            ? new TransferLearning.GraphBuilder(graph)
                .fineTuneConfiguration(tuning)
                .setFeatureExtractor("0")
                .build()
            : new TransferLearning.Builder(stack)
                .fineTuneConfiguration(tuning)
                .setFeatureExtractor(0)
                .build();
    Dqn agent = Dqn.builder(transferred, Task.of(5, 3)).build();
    float[] before = agent.parameters();
    agent.learn(batch);
    assertThat(agent.parameters()).isNotEqualTo(before).startsWith(Arrays.copyOf(before, 6 * 8));

    var unused =
        asGraph ? new TransferLearningHelper(graph, "0") : new TransferLearningHelper(stack, 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(trained, Task.of(5, 3)).build())
        .withMessageContaining("frozen in place");
  }

  @Test
  void updaterMayBeReplacedByAnyOther() {
    Batch batch = randomBatch(5, 3, 4);
    List<float[]> results = new ArrayList<>();
    for (boolean general : new boolean[] {false, true}) {
      MultiLayerNetwork network = Networks.dense(5, List.of(8), 3, 1e-2, 1);
      Dqn agent = Dqn.builder(network, Task.of(5, 3)).generalEngine(general).build();
      agent.learn(batch);
      network.setLearningRate(1e-3);
      agent.learn(batch);
      assertThat(agent.engine()).startsWith(general ? "dl4j" : "dense");
      ((BaseLayer) network.getLayer(0).conf().getLayer()).setIUpdater(new Nesterovs(0.1));
      network.setUpdater(null);
      agent.learn(batch);
      results.add(agent.parameters());
    }
    Dl4jTwin.assertClose(results.get(0), results.get(1));
  }

  @Test
  void dropoutActsOnlyInTheTrainedPass() {
    Supplier<Dqn> agents =
        () ->
            Dqn.builder(
                    stack(adam(), relu(5, 32).build(), linear(32, 3).dropOut(0.5).build()),
                    Task.of(5, 3))
                .seed(1)
                .build();
    Dqn agent = agents.get();
    Batch batch = randomBatch(5, 3, 8);
    float[] values = agent.actionValues(batch.observations());
    assertThat(agent.actionValues(batch.observations())).isEqualTo(values);
    float[] next = agent.actionValues(batch.nextObservations());

    float[] errors = agent.learn(batch);

    double withoutDropout = 0;
    double targets = 0;
    for (int row = 0; row < 8; row++) {
      withoutDropout += values[row * 3 + batch.actions()[row]] / 8;
      float best = Math.max(next[row * 3], Math.max(next[row * 3 + 1], next[row * 3 + 2]));
      targets += (batch.rewards()[row] + batch.discounts()[row] * best - errors[row]) / 8;
    }
    assertThat(agent.meanValue()).isNotCloseTo(withoutDropout, within(1e-3));
    assertThat(agent.meanValue()).isCloseTo(targets, within(1e-5));
    Dqn again = agents.get();
    Nd4j.rand(3, 3); // Somebody else draws from ND4J's generator.
    assertThat(again.learn(batch)).isEqualTo(errors);
  }

  @Test
  void clippingLeavesRunningStatisticsAlone() {
    Task task = new Task(List.of(2, 6, 6), 3, 0, false, Scaling.NONE);
    Batch batch = randomBatch(72, 3, 8);
    List<MultiLayerNetwork> networks = List.of(convolutional(), convolutional(), convolutional());
    networks.get(2).setListeners(new BaseTrainingListener() {});
    for (int i = 0; i < 3; i++) {
      Dqn.builder(networks.get(i), task).maxGradientNorm(i == 0 ? 1e9 : 1e-3).build().learn(batch);
      assertThat(networks.get(i).getParam("1_mean")).isEqualTo(networks.get(0).getParam("1_mean"));
    }
    assertThat(networks.get(0).getParam("1_mean").amaxNumber().doubleValue()).isPositive();
  }

  @Test
  void dl4jListenersHearEveryStage() {
    var heard = new ArrayList<String>();
    var network = Networks.dense(5, List.of(4), 3, 1e-3, 1);
    network.setListeners(
        new BaseTrainingListener() {
          @Override
          public void onForwardPass(Model model, List<INDArray> activations) {
            heard.add("forward " + activations.size());
          }

          @Override
          public void onGradientCalculation(Model model) {
            heard.add("gradient " + model.gradient().gradientForVariable().size());
          }

          @Override
          public void iterationDone(Model model, int iteration, int epoch) {
            heard.add("done " + iteration + " " + model.score());
          }
        });
    Dqn agent = Dqn.builder(network, Task.of(5, 3)).build();
    agent.learn(randomBatch(5, 3, 4));
    assertThat(heard).containsExactly("forward 3", "gradient 4", "done 0 " + agent.loss());
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void listenersFindTheBatchWheneverTheyWereAdded(boolean graph, boolean late) {
    MultiLayerNetwork stack = Networks.dense(5, List.of(4), 3, 1e-3, 1);
    Model network = graph ? stack.toComputationGraph() : stack;
    var heard = new ArrayList<String>();
    var asStatsListener =
        new BaseTrainingListener() {
          @Override
          public void iterationDone(Model model, int iteration, int epoch) {
            heard.add(model.batchSize() + " " + model.gradient().gradientForVariable().size());
          }
        };
    Runnable listen = () -> network.setListeners(new PerformanceListener(1), asStatsListener);
    if (!late) {
      listen.run();
    }
    Dqn agent = Dqn.builder(network, Task.of(5, 3)).tau(0.5).targetInterval(1).build();
    listen.run();
    agent.learn(randomBatch(5, 3, 7));
    assertThat(agent.actionValues(new float[5])).hasSize(3);
    agent.learn(randomBatch(5, 3, 2));
    assertThat(heard).containsExactly("7 4", "2 4");
  }

  @Test
  void targetCopiesRunningStatisticsWhateverTauIs() {
    Batch batch = randomBatch(72, 3, 8);
    Task task = new Task(List.of(2, 6, 6), 3, 0, false, Scaling.NONE);
    float[][] errors = new float[2][];
    for (int i = 0; i < 2; i++) {
      Dqn agent =
          Dqn.builder(convolutional(), task).tau(i == 0 ? 1 : 0.1).targetInterval(1).build();
      agent.setLearningRateFactor(0); // So that only the statistics change.
      float[] first = agent.learn(batch).clone();
      errors[i] = agent.learn(batch);
      assertThat(errors[i]).isNotEqualTo(first);
    }
    assertThat(errors[1]).containsExactly(errors[0], within(1e-5f));
  }

  static Stream<Arguments> untrainable() {
    var hidden = relu(5, 3).activation(Activation.IDENTITY);
    var lbfgs = adam().optimizationAlgo(OptimizationAlgorithm.LBFGS);
    var graph = lbfgs.graphBuilder().addInputs("in").addLayer("out", linear(5, 3).build(), "in");
    var loss = new LossLayer.Builder(LossFunction.L2);
    return Stream.of(
        arguments(
            "softmax", stack(adam(), hidden.build(), loss.activation(Activation.SOFTMAX).build())),
        arguments(
            "tanh",
            stack(adam(), hidden.build(), loss.activation(Activation.TANH).build())
                .toComputationGraph()),
        arguments("LBFGS", stack(lbfgs, linear(5, 3).build())),
        arguments("LBFGS", new ComputationGraph(graph.setOutputs("out").build())),
        arguments(
            "Frozen",
            stack(adam(), relu(5, 4).build(), new FrozenLayerWithBackprop(linear(4, 3).build()))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("untrainable")
  void whatWouldBeTrainedWronglyIsRefused(String cause, Model model) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(model, Task.of(5, 3)).build())
        .withMessageContaining(cause);
  }

  @Test
  void outputLayerWithItsActivationUnsetIsRefused() {
    var conf = adam().list(new OutputLayer.Builder(LossFunction.MSE).nIn(5).nOut(3).build());
    var network = new MultiLayerNetwork(conf.build());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(network, Task.of(5, 3)).build())
        .withMessageContaining("Activation.IDENTITY");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(network.toComputationGraph(), Task.of(5, 3)).build())
        .withMessageContaining("Activation.IDENTITY");
  }

  @Test
  void shapesThatDoNotFitAreRefusedWhenTheAgentIsBuilt() {
    var dense = Networks.dense(5, List.of(4), 3, 1e-3, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(dense, Task.of(4, 3)).build())
        .withMessage("network's layer 0 takes 5 inputs, but an observation has 4 values");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(dense, Task.of(5, 3)).dueling(true).build())
        .withMessageStartingWith("network has 3 outputs, but needs 4");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Dqn.builder(branching(), Task.of(5, 2)).build())
        .withMessageStartingWith("network has 3 outputs, but needs 2");
    for (var shape : List.of(List.of(1, 6, 6), List.of(2, 9, 9), List.of(2, 2, 2))) {
      Task frames = new Task(shape, 3, 1, false, Scaling.NONE);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Dqn.builder(convolutional(), frames).build())
          .withMessageStartingWith("network does not take observations of shape " + shape);
    }
  }
}
