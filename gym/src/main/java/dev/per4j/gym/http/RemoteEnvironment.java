package dev.per4j.gym.http;

import dev.per4j.gym.Environment;
import dev.per4j.gym.Lockstep;
import dev.per4j.gym.Space;
import dev.per4j.gym.Step;
import java.awt.image.BufferedImage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An environment on a Gym server, made by a {@link GymClient}. Closing it removes it from the
 * server, and so does the JVM's exit, Ctrl-C included.
 *
 * <p>A call that fails throws {@link GymException} and is never sent again. After a failed step
 * nobody knows whether the server took it, so the next call must be a reset.
 */
public final class RemoteEnvironment implements Lockstep {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_VALUES_TOGETHER = 2 << 20;

  private final GymClient client;
  private final Dialect dialect;
  private final OptionalLong firstSeed;
  private final WireSpace observations;
  private final byte[] frame;
  private final ExitHook exitHook;

  private OptionalLong nextSeed;
  private @Nullable Map<?, ?> unusedReset;
  private boolean @Nullable [] legalActions;
  private boolean sentMasks;
  private boolean saidNoMasks;
  private boolean played;
  private boolean inEpisode;
  private boolean closed;

  RemoteEnvironment(GymClient client, Dialect dialect, OptionalLong seed) {
    this.client = client;
    this.dialect = dialect;
    firstSeed = seed;
    nextSeed = dialect instanceof OriginalDialect ? OptionalLong.empty() : seed; // It has the seed.
    observations = dialect.observations().orElseGet(() -> dialect.reset(nextSeed, this::peek));
    frame = new byte[observationSpace() instanceof Space.Frame space ? space.size() : 0];
    exitHook = new ExitHook(this::close);
  }

  /** Keeps the reply for the first reset, so that a seed's first episode is not skipped. */
  private WireSpace peek(Map<?, ?> reply) {
    WireSpace space = WireSpace.shapedLike(reply.get("observation"));
    space.decode("observation", reply.get("observation"));
    unusedReset = reply;
    return space;
  }

  /** Returns the client that made it. */
  public GymClient client() {
    return client;
  }

  /** Returns the server's name for this instance, as {@link GymClient#list()} shows it. */
  public synchronized String instanceId() {
    return dialect.instance.id();
  }

  @Override
  public Space observationSpace() {
    return observations.space();
  }

  @Override
  public Space actionSpace() {
    return dialect.actions.space();
  }

  /** Only per4j's server tells. */
  @Override
  public synchronized OptionalDouble solvedAt() {
    return Values.at(dialect.instance.created(), "spec", "reward_threshold") instanceof Number score
        ? OptionalDouble.of(score.doubleValue())
        : OptionalDouble.empty();
  }

  /** Only per4j's server tells. */
  @Override
  public synchronized OptionalInt timeLimit() {
    return Values.at(dialect.instance.created(), "spec", "max_episode_steps") instanceof Integer n
        ? OptionalInt.of(n)
        : OptionalInt.empty();
  }

  /** Returns the latest frame, in an array that the next one overwrites. */
  @Override
  public synchronized byte[] frame() {
    return frame.length > 0 ? frame : Lockstep.super.frame();
  }

  /** Returns what the task renders, if its client was made {@link GymClient#withRendering()}. */
  @Override
  public synchronized Optional<BufferedImage> picture() {
    return open().picture();
  }

  /** Returns the task's {@code info["action_mask"]}, if it gives one. */
  @Override
  public synchronized boolean @Nullable [] legalActions() {
    return legalActions;
  }

  /**
   * Returns whether the task has sent a mask. If it has not been played yet, this plays one step to
   * find out, since some tasks send none on reset. The first episode is still the seed's.
   */
  @Override
  public synchronized boolean hasMasks() {
    if (!played && actionSpace() instanceof Space.Discrete) {
      if (nextSeed.isEmpty() && !(dialect instanceof OriginalDialect)) {
        // Some tasks make their generator only when they get a seed, as they do in training.
        nextSeed = OptionalLong.of(ThreadLocalRandom.current().nextLong(Long.MIN_VALUE, 0));
      }
      reset();
      if (!sentMasks) {
        step(0);
      }
      inEpisode = false;
      nextSeed = firstSeed;
    }
    saidNoMasks |= !sentMasks;
    return sentMasks;
  }

  /** The original server takes no seed on reset, so there a new instance replaces this one. */
  @Override
  public synchronized float[] reset(long seed) {
    unusedReset = null;
    nextSeed = OptionalLong.of(seed);
    return reset();
  }

  @Override
  public synchronized float[] reset() {
    inEpisode = false;
    Dialect server = open();
    float[] first =
        unusedReset != null ? observe(unusedReset) : server.reset(nextSeed, this::observe);
    unusedReset = null;
    nextSeed = OptionalLong.empty();
    played = true;
    inEpisode = true;
    return first;
  }

  @Override
  public synchronized Step step(int action) {
    return send(encode(action));
  }

  private synchronized Object encode(int action) {
    Object choice = dialect.actions.encode(action);
    if (saidNoMasks && legalActions != null && !legalActions[action]) {
      throw new IllegalStateException(
          this + " began to send action_mask only later; it must send one from its first step on");
    }
    return choice;
  }

  @Override
  public synchronized Step step(float[] action) {
    return send(dialect.actions.encode(action));
  }

  /** Steps in one request, if all are on one of per4j's servers and the reply will not be huge. */
  @Override
  public synchronized Optional<Step[]> stepTogether(
      List<? extends Environment> environments, int[] actions) {
    Session session = dialect.instance.session();
    List<RemoteEnvironment> all = new ArrayList<>();
    List<Object> choices = new ArrayList<>();
    long values = 0;
    for (Environment environment : environments) {
      if (!(environment instanceof RemoteEnvironment remote)
          || !remote.dialect.instance.session().hasSameServer(session)) {
        return Optional.empty();
      }
      choices.add(remote.encode(actions[all.size()]));
      all.add(remote);
      values += remote.observationSpace().size();
    }
    if (!dialect.instance.hasExtensions() || values > MAX_VALUES_TOGETHER) {
      return Optional.empty();
    }
    List<String> ids = all.stream().map(remote -> remote.beginStep().id()).toList();
    Map<String, ?> request = Map.of("instance_ids", ids, "actions", choices);
    return Optional.of(
        session
            .withTimeFor(all.size())
            .call("POST", "step/", request, reply -> endSteps(all, reply)));
  }

  private static Step[] endSteps(List<RemoteEnvironment> all, Map<?, ?> reply) {
    List<?> replies = Values.list("steps", reply.get("steps"));
    if (replies.size() != all.size()) {
      throw Values.unexpected("" + all.size(), "the number of steps", replies.size());
    }
    Step[] steps = new Step[all.size()];
    Arrays.setAll(steps, i -> all.get(i).endStep(Values.object("a step", replies.get(i)), reply));
    return steps;
  }

  private Step send(Object action) {
    return beginStep().post("step/", Map.of("action", action), reply -> endStep(reply, reply));
  }

  private synchronized Instance beginStep() {
    Instance instance = open().instance;
    if (!inEpisode) {
      throw new IllegalStateException("call reset() before the first step, and after a failure");
    }
    inEpisode = false;
    return instance;
  }

  private synchronized Step endStep(Map<?, ?> reply, Map<?, ?> withFrames) {
    Step step = readStep(reply, observe(reply, withFrames));
    inEpisode = true;
    return step;
  }

  private static Step readStep(Map<?, ?> reply, float[] observation) {
    float reward = Values.finite("reward", reply.get("reward"));
    if (reply.containsKey("terminated")) {
      boolean ended = Values.flag("terminated", reply.get("terminated"));
      return new Step(observation, reward, ended, Values.flag("truncated", reply.get("truncated")));
    }
    boolean done = Values.flag("done", reply.get("done"));
    boolean truncated = Values.at(reply, "info", "TimeLimit.truncated") instanceof Boolean b && b;
    return new Step(observation, reward, done && !truncated, truncated);
  }

  private float[] observe(Map<?, ?> reply) {
    return observe(reply, reply);
  }

  private float[] observe(Map<?, ?> reply, Map<?, ?> withFrames) {
    if (frame.length > 0) {
      Values.take(withFrames, frame);
    }
    legalActions = null;
    if (Values.at(reply, "info", "action_mask") instanceof List<?> nested
        && actionSpace() instanceof Space.Discrete actions) {
      List<?> mask = Values.flatten(nested);
      if (mask.size() != actions.n()) {
        throw Values.unexpected(
            "one value for each of " + actions.n() + " actions", "action_mask", nested);
      }
      sentMasks = true;
      legalActions = new boolean[mask.size()];
      for (int i = 0; i < legalActions.length; i++) {
        legalActions[i] = Values.number("action_mask", mask.get(i)) != 0;
      }
    }
    return observations.decode("observation", reply.get("observation"));
  }

  /** Returns a random action of a Discrete space. Seeds do not govern it. */
  public int sampleAction() {
    return ThreadLocalRandom.current().nextInt(dialect.actions.as(Space.Discrete.class).n());
  }

  /** Returns a random action of a Box space. Seeds do not govern it. */
  public synchronized float[] sampleBoxAction() {
    return open().sampleAction(dialect.actions.as(Space.Box.class));
  }

  /** Returns whether a Discrete action space contains an action. */
  public boolean containsAction(int action) {
    return action < dialect.actions.as(Space.Discrete.class).n() && action >= 0;
  }

  /**
   * Returns whether the observation space has these properties, such as {@code Map.of("name",
   * "Box", "shape", List.of(4))}. That is what the protocol's {@code contains} route compares.
   */
  public synchronized boolean observationSpaceContains(Map<String, ?> properties) {
    return open().observationSpaceContains(properties);
  }

  /**
   * Has the server record each episode, from the next reset on.
   *
   * @param directory a folder on the server
   * @param force whether to delete the folder's earlier records
   * @param resume whether to add to them; with neither, earlier records are an error
   */
  public synchronized void startMonitor(String directory, boolean force, boolean resume) {
    open().startMonitor(directory, force, resume);
    unusedReset = null;
  }

  /** Has the server finish its records. */
  public synchronized void closeMonitor() {
    open().closeMonitor();
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      try (Session session = dialect.instance.session()) {
        session.shortenTimeout(CLOSE_TIMEOUT);
        dialect.instance.close();
      } finally {
        exitHook.remove();
      }
    }
  }

  private Dialect open() {
    if (closed) {
      throw new IllegalStateException(
          this + " was closed, by close() or because the JVM is exiting");
    }
    return dialect;
  }

  /** Returns the environment's id. */
  @Override
  public String toString() {
    return String.valueOf(dialect.instance.request().get("env_id"));
  }
}
