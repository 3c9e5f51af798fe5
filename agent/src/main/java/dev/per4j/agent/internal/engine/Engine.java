package dev.per4j.agent.internal.engine;

import dev.per4j.agent.internal.network.Network;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Runs one network on its own parameters, for one thread at a time. Arrays are row-major, and may
 * be longer than the rows need.
 */
public sealed interface Engine permits DirectEngine, GeneralEngine {
  /**
   * Takes the direct engine where it can and may.
   *
   * @param threads for the direct engine, or 0 to choose them by the network's size
   * @throws IllegalArgumentException if the network takes no such input
   */
  static Engine of(Network network, Observation observation, boolean forceGeneral, int threads) {
    NativeThreads.limit();
    try {
      return forceGeneral
          ? GeneralEngine.fit(network, observation, "it was asked for")
          : DirectEngine.of(network, observation, threads);
    } catch (Unsupported e) {
      return GeneralEngine.fit(network, observation, "" + e.getMessage());
    }
  }

  /** Returns "dense" or "convolutional", or else "dl4j" and why not the direct engine. */
  String description();

  /** Returns the network. */
  Network network();

  /** Returns the number of outputs in a row. */
  int outputs();

  /** Returns the shape in which DL4J's own methods take one input. */
  long[] inputShape();

  /** Returns how many values one row has in all layers together. */
  long rowSize();

  /**
   * Returns an engine of this kind for a network of the same configuration.
   *
   * @param sameThread whether the two never run at once, and so can share helper threads
   */
  Engine on(Network twin, boolean sameThread);

  /** Returns whether the network has since got listeners or an updater that this cannot serve. */
  default boolean isOutgrown() {
    return false;
  }

  /** Computes outputs in inference mode. */
  void forward(Inputs inputs, int rows, float[] outputs);

  /**
   * Computes the gradient in training mode, and returns its Euclidean norm.
   *
   * @param loss is given {@code outputs}, and replaces them with the loss's gradient there
   * @param seed decides what dropout and weight noise draw
   */
  double gradient(
      Inputs inputs, int rows, float[] outputs, Consumer<float[]> loss, LongSupplier seed);

  /** Passes the gradient times a factor to the network's updater, and takes a share of its step. */
  void update(float gradientFactor, double stepFactor);

  /** Moves the parameters the share {@code tau} of the way to those of an engine of this kind. */
  void follow(Engine leader, double tau);
}
