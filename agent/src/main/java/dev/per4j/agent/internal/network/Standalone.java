package dev.per4j.agent.internal.network;

import dev.per4j.internal.Checks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.ElementWiseMultiplicationLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.preprocessors.ReshapePreprocessor;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * A network with fixed layers before and after it, so that plain DL4J does all that an agent does.
 * They are layers of their own because folding them into the network's weights would lose digits,
 * and could not be undone.
 */
public final class Standalone {
  private record Added(String name, Layer layer, @Nullable InputPreProcessor reshaper) {}

  /** The layer of a map grows with the square of this, so a larger map is folded after all. */
  private static final int MOST_VALUES_OF_A_LAYER = 256;

  private static final String PREFIX = "per4j-";

  final Network network;
  private final List<Added> before = new ArrayList<>();
  private final List<Added> after = new ArrayList<>();
  private final List<INDArray> parameters = new ArrayList<>();
  private int foldedValues;

  /** Starts with the network alone. */
  public Standalone(Network network) {
    this.network = network;
    parameters.add(network.parameters());
  }

  /** Returns whether a network has the added layers, as when plain DL4J has opened our file. */
  public static boolean isOne(Network network) {
    return network.layers().stream()
        .map(layer -> layer.conf().getLayer().getLayerName())
        .anyMatch(name -> name != null && name.startsWith(PREFIX));
  }

  /** Makes the network see (x - center) * scale, for inputs of the given shape. */
  public void scaleInputs(long[] shape, float[] centers, float[] scales) {
    int size = scales.length;
    long[] flat = {size};
    var layer = new ElementWiseMultiplicationLayer.Builder().nIn(size).nOut(size);
    before.add(new Added("centers", layer.build(), new ReshapePreprocessor(shape, flat, false)));
    before.add(new Added("scales", layer.build(), null));
    if (shape.length > 1) {
      var back = new ReshapePreprocessor(flat, shape, false);
      before.add(new Added("shape", new ActivationLayer(Activation.IDENTITY), back));
    }
    float[] weightsAndBiases = new float[4 * size];
    for (int i = 0; i < size; i++) {
      weightsAndBiases[i] = 1;
      weightsAndBiases[size + i] = -centers[i];
      weightsAndBiases[2 * size + i] = scales[i];
    }
    parameters.add(0, Nd4j.createFromArray(weightsAndBiases));
  }

  /** Puts a linear map, of whole rows of outputs to rows of values, behind the network. */
  public void mapOutputs(UnaryOperator<float[]> map, int outputs, int values) {
    var last = network.lastLayer();
    Layer conf = last == null ? null : last.conf().getLayer();
    boolean dense =
        conf instanceof DenseLayer it ? !it.hasLayerNorm() : conf instanceof OutputLayer;
    if (last != null && dense && values > MOST_VALUES_OF_A_LAYER) {
      foldInto(last, map, values);
      return;
    }
    Checks.between(
        "the size of the saved head", (long) outputs * outputs, 1, Network.MAX_PARAMETERS);
    var layer = new OutputLayer.Builder(LossFunction.MSE).hasBias(false).nIn(outputs).nOut(values);
    after.add(new Added("values", layer.activation(Activation.IDENTITY).build(), null));
    parameters.add(mapRows(Nd4j.eye(outputs), map));
  }

  private void foldInto(
      org.deeplearning4j.nn.api.Layer last, UnaryOperator<float[]> map, int values) {
    INDArray own = parameters.remove(parameters.size() - 1);
    long kept = own.length() - last.numParams();
    if (kept > 0) {
      parameters.add(own.reshape(-1).get(NDArrayIndex.interval(0, kept)));
    }
    for (INDArray part : last.paramTable().values()) { // The weights, and then any biases.
      parameters.add(mapRows(part.reshape(part.ordering(), -1, part.size(-1)), map));
    }
    foldedValues = values;
  }

  /** Returns the mapped matrix, flat as DL4J keeps weights. */
  private static INDArray mapRows(INDArray matrix, UnaryOperator<float[]> map) {
    float[] mapped = map.apply(Nd4j.toFlattened('c', matrix).toFloatVector());
    return Nd4j.toFlattened('f', Nd4j.createFromArray(mapped).reshape(matrix.size(0), -1));
  }

  /** Returns whether plain DL4J gets another network than the trained one. */
  boolean differs() {
    return isFolded() || parameters.size() > 1;
  }

  /** Returns whether the trained parameters are no part of {@link #parameters}. */
  boolean isFolded() {
    return foldedValues > 0;
  }

  /** Returns where the network's own parameters start and end. */
  List<Long> ownRange() {
    long start = before.isEmpty() ? 0 : parameters.get(0).length();
    return List.of(start, start + network.parameters().length());
  }

  INDArray parameters() {
    var type = network.parameters().dataType();
    return differs()
        ? Nd4j.toFlattened('c', parameters.stream().map(part -> part.castTo(type)).toList())
        : network.parameters();
  }

  String toJson() {
    String json = isFolded() ? foldedJson() : network.toJson();
    if (!after.isEmpty()) { // DL4J trains only a network whose one loss is at its end.
      json = replace(json, OutputLayer.class, DenseLayer.class);
      json = replace(json, LossLayer.class, ActivationLayer.class);
    }
    if (!differs()) {
      return json;
    }
    return network.model() instanceof ComputationGraph
        ? extend(ComputationGraphConfiguration.fromJson(json))
        : extend(MultiLayerConfiguration.fromJson(json));
  }

  private String foldedJson() {
    Network twin = network.withParameters(network.parameters());
    Layer last = Objects.requireNonNull(twin.lastLayer()).conf().getLayer();
    ((FeedForwardLayer) last).setNOut(foldedValues);
    return twin.toJson();
  }

  private static String replace(String json, Class<?> kind, Class<?> with) {
    return json.replace('"' + kind.getName() + '"', '"' + with.getName() + '"');
  }

  private String extend(MultiLayerConfiguration stack) {
    Map<Integer, InputPreProcessor> reshapers = new HashMap<>();
    stack.getInputPreProcessors().forEach((i, own) -> reshapers.put(i + before.size(), own));
    for (int i = 0; i < before.size(); i++) {
      stack.getConfs().add(i, configure(before.get(i)));
      reshapers.computeIfAbsent(i, place -> before.get(place).reshaper);
    }
    after.forEach(added -> stack.getConfs().add(configure(added)));
    stack.setInputPreProcessors(reshapers);
    return stack.toJson();
  }

  private String extend(ComputationGraphConfiguration graph) {
    // The order of the vertices is that of the parameters.
    List<String> order = new ArrayList<>(graph.getTopologicalOrderStr());
    String input = order.get(0);
    List<List<String>> ownSources = List.copyOf(graph.getVertexInputs().values());
    for (int i = 0; i < before.size(); i++) {
      order.add(i + 1, append(graph, before.get(i), order.get(i)));
    }
    ownSources.forEach(names -> Collections.replaceAll(names, input, order.get(before.size())));
    for (Added added : after) {
      String output = graph.getNetworkOutputs().get(0);
      if (graph.getVertices().get(output) instanceof LayerVertex vertex) {
        vertex.setOutputVertex(false);
      }
      order.add(append(graph, added, output));
      graph.setNetworkOutputs(order.subList(order.size() - 1, order.size()));
    }
    graph.setTopologicalOrderStr(order);
    graph.setTopologicalOrder(IntStream.range(0, order.size()).toArray());
    return graph.toJson();
  }

  private String append(ComputationGraphConfiguration graph, Added added, String source) {
    var conf = configure(added);
    String name = conf.getLayer().getLayerName();
    graph.getVertices().put(name, new LayerVertex(conf, added.reshaper));
    graph.getVertexInputs().put(name, Arrays.asList(source));
    return name;
  }

  private NeuralNetConfiguration configure(Added added) {
    String name = PREFIX + added.name;
    String taken = network.toJson();
    while (taken.contains('"' + name + '"')) { // The network may have been saved like this before.
      name += "-again";
    }
    added.layer.setLayerName(name);
    var conf = new NeuralNetConfiguration.Builder().seed(0).updater(new Sgd(0));
    conf.dataType(network.parameters().dataType()).activation(Activation.IDENTITY);
    return conf.layer(added.layer).build();
  }
}
