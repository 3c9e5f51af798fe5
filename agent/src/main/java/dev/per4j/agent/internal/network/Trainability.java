package dev.per4j.agent.internal.network;

import dev.per4j.internal.Checks;
import dev.per4j.internal.Heap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.FrozenLayer;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;

/** Refuses the networks that an agent could not train as their configuration says. */
public final class Trainability {
  /**
   * Saving and handing over parameters copies them to the heap. Training keeps five more copies
   * outside it, and JavaCPP lets the process grow to four times the heap.
   */
  private static final int HEAP_BYTES_A_PARAMETER = 12;

  private Trainability() {}

  /** Makes something for a network of that size, unless training it would run out of memory. */
  public static <T> T allocate(long parameters, Supplier<T> allocation) {
    String what = "training a network of " + parameters + " parameters";
    return Heap.allocate(what, (double) parameters * HEAP_BYTES_A_PARAMETER, allocation);
  }

  /** Wraps a model that is to be trained. */
  public static Network check(Model model) {
    long parameters = 0;
    List<NeuralNetConfiguration> confs = new ArrayList<>();
    BackpropType type = BackpropType.Standard;
    if (model instanceof MultiLayerNetwork stack) {
      type = stack.getLayerWiseConfigurations().getBackpropType();
      confs.addAll(stack.getLayerWiseConfigurations().getConfs());
      for (NeuralNetConfiguration conf : confs) {
        parameters += conf.getLayer().initializer().numParams(conf);
      }
    } else if (model instanceof ComputationGraph graph) {
      type = graph.getConfiguration().getBackpropType();
      for (var vertex : graph.getConfiguration().getVertices().values()) {
        parameters += vertex.numParams(true);
        if (vertex instanceof LayerVertex layer) {
          confs.add(layer.getLayerConf());
        }
      }
    }
    if (type != BackpropType.Standard) {
      throw Checks.refusal("network's backpropType", "Standard", type);
    }
    Checks.between("network's number of parameters", parameters, 0, Network.MAX_PARAMETERS);
    Network network = allocate(parameters, () -> Network.of(model));
    network.layers().forEach(Trainability::check);
    checkLinear(network.lastLayer());
    checkFrozenAsConfigured(network.layers(), confs);
    return network;
  }

  /** DL4J's updater may go on moving a layer that was frozen in place, and no file records it. */
  private static void checkFrozenAsConfigured(
      List<Layer> layers, List<NeuralNetConfiguration> confs) {
    var frozen = org.deeplearning4j.nn.conf.layers.misc.FrozenLayer.class;
    if (layers.stream().filter(FrozenLayer.class::isInstance).count()
        > confs.stream().filter(conf -> conf.getLayer().getClass() == frozen).count()) {
      throw new IllegalArgumentException(
          "network has a layer that was frozen in place, as by TransferLearningHelper, and would not stay frozen; use setFeatureExtractor on a TransferLearning builder");
    }
  }

  private static void check(Layer layer) {
    NeuralNetConfiguration conf = layer.conf();
    var algorithm = OptimizationAlgorithm.STOCHASTIC_GRADIENT_DESCENT;
    if (conf.getOptimizationAlgo() != algorithm) {
      throw Checks.refusal(
          "network's optimizationAlgo", "" + algorithm, conf.getOptimizationAlgo());
    }
    if (conf.getStepFunction() != null) {
      throw Checks.refusal("network's stepFunction", "unset", conf.getStepFunction());
    }
    Layer inner = layer instanceof BaseWrapperLayer wrapper ? wrapper.getUnderlying() : layer;
    if (inner instanceof IOutputLayer) {
      Class<?> kind = layer instanceof IOutputLayer ? conf.getLayer().getClass() : layer.getClass();
      if (kind != OutputLayer.class && kind != LossLayer.class) {
        throw Checks.refusal(
            "network's output layer", "an OutputLayer or a LossLayer", kind.getSimpleName());
      }
      checkLinear(layer);
    }
  }

  private static void checkLinear(@Nullable Layer last) {
    var conf = last == null ? null : last.conf().getLayer();
    IActivation activation = null;
    if (conf instanceof BaseLayer layer) {
      activation = layer.getActivationFn();
    } else if (conf instanceof ActivationLayer layer) {
      activation = layer.getActivationFn();
    }
    if (activation != null && !(activation instanceof ActivationIdentity)) {
      throw Checks.refusal("the last layer's activation", "Activation.IDENTITY", activation);
    }
  }
}
