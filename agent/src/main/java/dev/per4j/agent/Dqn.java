package dev.per4j.agent;

import dev.per4j.agent.internal.engine.Engine;
import dev.per4j.agent.internal.network.ArrayReader;
import dev.per4j.agent.internal.network.Network;
import dev.per4j.agent.internal.network.Trainability;
import dev.per4j.gym.Environment;
import dev.per4j.internal.Checks;
import dev.per4j.io.FormatVersion;
import dev.per4j.replay.Batch;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.primitives.Floats;

/**
 * A deep Q-network (Mnih et al. 2015) that trains a DL4J network in place: its parameters, its
 * updater's state and its iteration count. A training loop needs only {@link #act(float[], double)}
 * and {@link #learn}.
 *
 * <p>An agent serves one thread at a time. Give other threads a {@link #copy} or a {@link #policy}.
 */
public final class Dqn {
  private static final int STATE_VERSION = 2;

  private record Rules(
      boolean doubleQ, Loss loss, double maxGradientNorm, int targetInterval, double tau) {}

  final QFunction online;
  private final QFunction target;
  private final TdErrors td;
  private final Rules rules;
  private long seed;
  private long draws;
  private long updates;
  private double learningRateFactor = 1;
  private final LongSupplier noiseSeed = this::noiseSeed;

  private Dqn(QFunction online, Rules rules, long seed) {
    this.online = online;
    this.target = online.target();
    this.td = new TdErrors(online, target, rules.doubleQ, rules.loss);
    this.rules = rules;
    this.seed = seed;
  }

  /**
   * Starts an agent.
   *
   * @param network a {@code MultiLayerNetwork} or a {@code ComputationGraph} with one linear output
   *     for each action. The loss of its output layer is not used.
   */
  public static Builder builder(Model network, Task task) {
    return new Builder(network, task);
  }

  /** Returns a random action with probability {@code epsilon}, and else the best one. */
  public int act(float[] observation, double epsilon) {
    return act(observation, null, epsilon);
  }

  /** Chooses among the legal actions; null means all. */
  public int act(float[] observation, boolean @Nullable [] legal, double epsilon) {
    online.loadOne(observation);
    return actOnLoaded(legal, epsilon);
  }

  /** Acts on a {@link FrameStack}. */
  public int act(byte[] frames, double epsilon) {
    return act(frames, null, epsilon);
  }

  /** Acts on a {@link FrameStack}, and chooses among the legal actions; null means all. */
  public int act(byte[] frames, boolean @Nullable [] legal, double epsilon) {
    online.loadOne(frames);
    return actOnLoaded(legal, epsilon);
  }

  private int actOnLoaded(boolean @Nullable [] legal, double epsilon) {
    int action = explore(legal, epsilon);
    return action >= 0 ? action : online.act(legal);
  }

  /** Returns a random legal action with probability epsilon, and else -1. */
  int explore(boolean @Nullable [] legal, double epsilon) {
    Checks.fraction("epsilon", epsilon);
    if (legal != null && !task().masked()) {
      throw new IllegalArgumentException(
          "a mask was given, but learning would ignore it; use Task.withMasks()");
    }
    int choices = task().countLegal(legal);
    var random = new SplittableRandom(Seeds.derive(seed, draws++));
    if (random.nextDouble() >= epsilon) {
      return -1;
    }
    int skip = random.nextInt(choices);
    if (legal == null) {
      return skip;
    }
    int action = 0;
    while (!legal[action] || skip-- > 0) {
      action++;
    }
    return action;
  }

  /** Returns the action values of one or more observations, flat and row-major, in a new array. */
  public float[] actionValues(float[] observations) {
    return online.valuesOf(observations);
  }

  /** Returns the action values of one or more frame stacks, flat and row-major, in a new array. */
  public float[] actionValues(byte[] frames) {
    return online.valuesOf(frames);
  }

  /**
   * Takes one gradient step on the mean of the rows' losses, each times its importance weight.
   *
   * @return each row's target less its value before the step, for {@code updatePriorities}, divided
   *     by the {@linkplain Scaling#valueScale value scale}. The next call overwrites the array.
   * @throws DivergenceException if the loss or the gradient is not finite; no step is then taken
   */
  public float[] learn(Batch batch) {
    if (online.engine.isOutgrown()) {
      online.engine = Engine.of(online.network(), task().observation(), false, 1);
      target.engine = online.engine.on(target.network(), true);
    }
    double norm = td.backpropagate(batch, noiseSeed);
    if (!Double.isFinite(norm + td.meanLoss)) {
      throw new DivergenceException(
          "the loss is " + td.meanLoss + " and the gradient's norm " + norm, updates);
    }
    float clip = (float) Math.min(1, rules.maxGradientNorm / (norm + 1e-6));
    online.engine.update(clip, learningRateFactor);
    updates++;
    online.network().finishIteration(td.meanLoss);
    if (rules.targetInterval > 0 && updates % rules.targetInterval == 0) {
      updateTarget();
    }
    return td.errors;
  }

  private long noiseSeed() {
    return Seeds.derive(~seed, updates);
  }

  /** Moves the target network the share {@code tau} of the way to the trained one. */
  public void updateTarget() {
    target.engine.follow(online.engine, rules.tau);
  }

  /** Scales the updater's later steps, to anneal the learning rate by something DL4J cannot see. */
  public void setLearningRateFactor(double factor) {
    learningRateFactor = Checks.fraction("the learning rate's factor", factor);
  }

  /**
   * Returns the latest batch's weighted mean loss, in the network's units, or NaN before the first.
   */
  public double loss() {
    return td.meanLoss;
  }

  /** Returns the mean value of the latest batch's actions, or NaN before the first. */
  public double meanValue() {
    return td.meanValue;
  }

  /** Returns how many batches the agent has learned from. */
  public long updates() {
    return updates;
  }

  /** Returns how observations and values are converted for the network now. */
  public Scaling scaling() {
    return task().scaling();
  }

  /**
   * Changes the scaling, at any time. The parameters stay, so the action values change, and what is
   * learned from here on does not depend on the task's units.
   */
  public void setScaling(Scaling scaling) {
    online.setScaling(scaling);
    target.setScaling(scaling);
  }

  /** Returns the task, with the present scaling. */
  public Task task() {
    return online.task();
  }

  /** Returns the network that the agent was built on. */
  public Model network() {
    return online.network().model();
  }

  /** Returns "dense" or "convolutional" on the direct engine, or else "dl4j" and the reason. */
  public String engine() {
    return online.engine.description();
  }

  /** Returns a copy of the network's parameters, in DL4J's order. */
  public float[] parameters() {
    return online.network().readParameters();
  }

  /** Replaces the network's parameters, as an actor does with its learner's. The target stays. */
  public void setParameters(float[] parameters) {
    Checks.length("parameters", parameters.length, network().numParams());
    Checks.finite("parameter", parameters);
    online.network().writeParameters(parameters);
  }

  /** Returns all that an actor needs from its learner: the parameters, and then the scaling. */
  public float[] snapshot() {
    return Floats.concat(parameters(), scaling().pack(floatInputs()));
  }

  /** Takes the {@link #snapshot} of an agent that was built alike. The target network stays. */
  public void setSnapshot(float[] snapshot) {
    int size = (int) network().numParams();
    Checks.length("snapshot", snapshot.length, size + Scaling.packedLength(floatInputs()));
    Scaling scaling = Scaling.unpack(Arrays.copyOfRange(snapshot, size, snapshot.length));
    setParameters(Arrays.copyOf(snapshot, size));
    setScaling(scaling);
  }

  private int floatInputs() {
    return task().frames() == 0 ? task().inputSize() : 0;
  }

  /** Returns a new agent with these settings and a copy of the parameters, as for an actor. */
  public Dqn copy(long newSeed) {
    return new Dqn(online.on(online.network().copy()), rules, newSeed);
  }

  /** Returns the greedy policy as it is now. Further learning does not change it. */
  public Policy policy() {
    checkParameters();
    return new Policy(online.on(online.network().copy()));
  }

  /** Plays one greedy episode of at most {@code maxSteps} steps, and learns nothing from it. */
  public Episode play(Environment environment, long episodeSeed, int maxSteps) {
    return new Player(environment, task(), maxSteps).playGreedily(online, episodeSeed);
  }

  /**
   * Saves the model as {@link Policy#save} does, with the updater's state. To go on training
   * exactly, use {@link #writeState}.
   */
  public void save(Path file) throws IOException {
    checkParameters();
    ModelFile.write(online, file, true);
  }

  /**
   * Writes all that learning and acting change: both networks, the updater, the scaling and the
   * random state.
   */
  public void writeState(DataOutputStream out) throws IOException {
    checkParameters();
    out.writeInt(STATE_VERSION);
    out.writeLong(seed);
    out.writeLong(draws);
    out.writeLong(updates);
    out.writeDouble(learningRateFactor);
    online.network().writeState(out);
    Nd4j.write(target.network().parameters(), out);
    scaling().write(out);
  }

  /** Goes back to the state of an agent that was built alike. If this fails, nothing changes. */
  public void readState(DataInputStream in) throws IOException {
    int version = FormatVersion.check("an agent's state", in.readInt(), STATE_VERSION);
    long savedSeed = in.readLong();
    long savedDraws = in.readLong();
    long savedUpdates = in.readLong();
    double savedFactor = in.readDouble();
    Runnable restoreOnline = online.network().readState(in);
    INDArray targetParameters = target.network().parameters();
    INDArray savedTarget = ArrayReader.readLike(targetParameters, in);
    setScaling(version == 1 ? scaling() : Scaling.read(in, floatInputs()));
    targetParameters.assign(savedTarget);
    restoreOnline.run();
    seed = savedSeed;
    draws = savedDraws;
    updates = savedUpdates;
    learningRateFactor = savedFactor;
  }

  private void checkParameters() {
    for (float parameter : parameters()) {
      if (!Float.isFinite(parameter)) {
        throw new DivergenceException("a parameter is " + parameter, updates);
      }
    }
  }

  /** The settings of an agent. */
  public static final class Builder {
    private final Model network;
    private final Task task;
    private boolean doubleQ = true;
    private boolean dueling;
    private Loss loss = Loss.HUBER;
    private double maxGradientNorm = 10;
    private int targetInterval = 100;
    private double tau = 1;
    private boolean generalEngine;
    private int threads;
    private long seed = new SplittableRandom().nextLong();

    private Builder(Model network, Task task) {
      this.network = network;
      this.task = task;
    }

    /** Whether the trained network picks the action that the target network values. On. */
    public Builder doubleQ(boolean doubleQ) {
      this.doubleQ = doubleQ;
      return this;
    }

    /** Whether the outputs are the state's value and then each action's advantage. Off. */
    public Builder dueling(boolean dueling) {
      this.dueling = dueling;
      return this;
    }

    /** What a TD error costs. Huber by default. */
    public Builder loss(Loss loss) {
      this.loss = loss;
      return this;
    }

    /** The Euclidean norm that the whole gradient is clipped to: 10, or infinity for none. */
    public Builder maxGradientNorm(double norm) {
      if (!(norm > 0)) {
        throw Checks.refusal("maxGradientNorm", "above 0", norm);
      }
      this.maxGradientNorm = norm;
      return this;
    }

    /** Batches between target updates: 100, or 0 to leave them to {@link Dqn#updateTarget}. */
    public Builder targetInterval(int batches) {
      Checks.atLeast("targetInterval", batches, 0);
      this.targetInterval = batches;
      return this;
    }

    /** How far a target update goes: 1 copies (the default), less averages as Polyak did. */
    public Builder tau(double tau) {
      if (!(tau > 0 && tau <= 1)) {
        throw Checks.refusal("tau", "above 0 and at most 1", tau);
      }
      this.tau = tau;
      return this;
    }

    /** Whether to run through DL4J's layers even where the direct engine could. Off. */
    public Builder generalEngine(boolean always) {
      this.generalEngine = always;
      return this;
    }

    /**
     * How many threads the direct engine may use. The default, 0, takes one for a small network and
     * up to 8 for a large one. The result is the same, bit for bit, for any number.
     */
    public Builder threads(int threads) {
      this.threads = (int) Checks.atLeast("threads", threads, 0);
      return this;
    }

    /** Seeds exploration and dropout. The network's own seed decides its first parameters. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /**
     * Builds the agent, and initialises the network if that has not happened.
     *
     * @throws IllegalArgumentException if the network does not fit the task
     */
    public Dqn build() {
      Network checked = Trainability.check(network);
      Head head = Networks.headOf(checked, new Head(task, dueling));
      var online = QFunction.of(checked, head, generalEngine, threads);
      return new Dqn(online, new Rules(doubleQ, loss, maxGradientNorm, targetInterval, tau), seed);
    }
  }
}
