package dev.per4j.agent.training;

import dev.per4j.agent.Actor;
import dev.per4j.agent.Dqn;
import dev.per4j.agent.Episode;
import dev.per4j.agent.apex.ActorTeam;
import dev.per4j.gym.Environment;
import dev.per4j.io.FormatVersion;
import dev.per4j.replay.Batch;
import dev.per4j.replay.LinearSchedule;
import dev.per4j.replay.ReplaySource;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The state of a run, and what one step does to it. It knows nothing of files or of stopping. */
final class Run {
  private static final int STATE_VERSION = 3;

  final Settings settings;
  final Setup setup;
  final Dqn agent;
  final Experience experience;
  final Examiner examiner;
  final Memory memory;
  final Meter meter = new Meter();
  private final @Nullable Units units;
  private final ReplaySource source;
  private final Batch batch;
  private final LinearSchedule epsilon;
  private final LinearSchedule beta;
  private final LinearSchedule learningRateFactor;
  private final boolean givenNetwork;
  private long owedUpdates;
  private long remainderStep;
  private long starvedSteps;
  private boolean targetIsCurrent;

  /** Starts a run, or goes on with a saved one. */
  Run(Settings given, Parts parts, @Nullable DataInputStream saved) throws IOException {
    int version =
        saved == null ? 0 : FormatVersion.check("the run", saved.readInt(), STATE_VERSION);
    Environment first = parts.environments(1).get(0);
    settings = Defaults.complete(given, first, parts);
    setup = new Setup(settings, first, parts, saved);
    if (saved == null) {
      refuseWhatCannotLearn(parts);
    }
    var seeds = new SplittableRandom(settings.seed());
    agent = setup.newAgent(seeds);
    units = settings.estimateUnits() ? new Units(agent, setup.measuredInputs) : null;
    long actorSeed = seeds.nextLong();
    examiner = new Examiner(settings, agent, parts, first, setup.maxSteps, seeds.nextLong());
    memory = new Memory(settings, setup, parts, seeds.nextLong());
    if (parts.ownActors()) {
      List<Environment> environments = new ArrayList<>(List.of(first));
      environments.addAll(parts.environments(settings.environments() - 1));
      experience =
          new OwnExperience(
              new Actor(agent, environments, actorSeed, setup.maxSteps)
                  .cutReturns(settings.cutReturns()),
              memory);
    } else {
      // A resumed run must not play its first episodes again.
      long seed = saved == null ? actorSeed : new SplittableRandom().nextLong();
      ActorTeam team = setup.newTeam(agent, 0, parts.actors(), seed);
      experience = new HubExperience(settings, parts, agent, team, memory, setup.maxSteps);
    }
    if (saved != null) {
      readState(saved, version);
    }
    if (parts.shards() != null) { // They may have lost rows, which only new steps bring back.
      owedUpdates = 0;
      remainderStep = step();
    }
    givenNetwork = parts.network() != null;
    source = experience.open();
    batch = source.newBatch(settings.batchSize());
    epsilon =
        new LinearSchedule(
            settings.initialEpsilon(), settings.finalEpsilon(), settings.explorationSteps());
    beta = new LinearSchedule(settings.beta(), 1, settings.annealingSteps());
    learningRateFactor =
        new LinearSchedule(1, settings.finalLearningRateFactor(), settings.annealingSteps());
  }

  private void refuseWhatCannotLearn(Parts parts) {
    long writers = (long) settings.environments() * Math.max(1, parts.actors());
    long window = Math.min(settings.nStep(), setup.maxSteps) - 1L + setup.task.frames();
    if (settings.capacity() <= writers * window) {
      throw new SettingException(
          "%s must be above %s, but was %s: each of %s environments needs %s steps in the buffer"
              + " before one can be drawn (see %s)",
          Setting.CAPACITY,
          writers * window,
          settings.capacity(),
          writers,
          window + 1,
          Setting.N_STEP);
    }
    if (settings.finalLearningRateFactor() == 0
        && settings.annealingSteps() <= settings.learningStarts() + settings.trainInterval()) {
      throw new SettingException(
          "the learning rate would be 0 from the first update; raise %s or %s",
          Setting.ANNEALING_STEPS, Setting.FINAL_LEARNING_RATE_FACTOR);
    }
  }

  long step() {
    return experience.steps();
  }

  /** Moves on by some steps, which may make updates due, and returns the episodes that ended. */
  List<Episode> collect() {
    long before = step();
    List<Episode> episodes = experience.collect(epsilon());
    episodes.forEach(episode -> meter.addEpisode(episode.totalReward()));
    if (crossings(before, settings.targetInterval()) > 0 && !targetIsCurrent) {
      agent.updateTarget();
      targetIsCurrent = settings.tau() == 1;
    }
    owe(crossings(before, settings.trainInterval()));
    return episodes;
  }

  private long crossings(long since, int interval) {
    return step() / interval - since / interval;
  }

  /** Makes a round due for the steps after the last whole one, once. Returns if there are any. */
  boolean oweRemainder() {
    boolean any = step() % settings.trainInterval() != 0;
    if (any && remainderStep != step()) {
      remainderStep = step();
      owe(1);
    }
    return any;
  }

  private void owe(long rounds) {
    owedUpdates = step() > settings.learningStarts() ? rounds * settings.gradientSteps() : 0;
  }

  boolean owesUpdates() {
    return owedUpdates > 0;
  }

  /** Makes one update, if any is due. A round can be long, so a run is whole between any two. */
  void update() {
    if (owedUpdates == 0) {
      return;
    } else if (!experience.canSample(source)) {
      skipRounds();
      return;
    }
    starvedSteps = 0;
    targetIsCurrent = false;
    agent.setLearningRateFactor(learningRateFactor.at(step()));
    source.sample(batch, beta.at(step()));
    if (units != null) {
      units.fit(batch);
    }
    source.updatePriorities(batch.keys(), agent.learn(batch));
    meter.addUpdate(agent.loss(), agent.meanValue(), batch.ages());
    owedUpdates--;
  }

  private void skipRounds() {
    starvedSteps += owedUpdates / settings.gradientSteps() * settings.trainInterval();
    owedUpdates = 0;
    // By then the buffer has been filled anew, and an episode has ended.
    if (starvedSteps > settings.capacity() + (long) setup.maxSteps * settings.environments()) {
      throw starved();
    }
  }

  /** Fails a run that ends without an update, unless it was too short for one. */
  void checkLearned() {
    if (agent.updates() == 0 && step() > settings.learningStarts()) {
      throw starved();
    }
  }

  private IllegalStateException starved() {
    return new IllegalStateException(
        ("after %s steps nothing can be sampled, so nothing is learned: the buffer has %s drawable"
                + " transitions. Raise the capacity or the steps, lower nStep or the environments,"
                + " or give each source of a mix its minimum size")
            .formatted(step(), experience.statistics().drawable()));
  }

  private double epsilon() {
    boolean knowsNothing =
        step() < settings.learningStarts() || (units != null && units.awaitsReward());
    return knowsNothing ? 1 : epsilon.at(step());
  }

  boolean reportIsDue() {
    return meter.isDue(step(), (int) Math.min(step(), settings.capacity()));
  }

  Progress report() {
    double rate =
        givenNetwork ? Double.NaN : settings.learningRate() * learningRateFactor.at(step());
    return meter.report(
        step(), agent.updates(), epsilon(), beta.at(step()), rate, experience.statistics());
  }

  Recorder.Mark mark() {
    // A model to start from is evaluated at step 0, and a kill may have left that row behind.
    long evaluated = step() == 0 && examiner.isDue(0) ? -1 : examiner.lastStep();
    return new Recorder.Mark(step(), meter.episodes(), meter.reportedStep(), evaluated);
  }

  void writeState(DataOutputStream out) throws IOException {
    out.writeInt(STATE_VERSION);
    setup.write(out);
    agent.writeState(out);
    experience.writeState(out);
    examiner.writeState(out);
    meter.writeState(out);
    out.writeLong(owedUpdates);
    out.writeLong(remainderStep);
    if (units != null) {
      units.writeState(out);
    }
    memory.writeState(out);
  }

  private void readState(DataInputStream in, int version) throws IOException {
    agent.readState(in);
    boolean episodesGoOn = experience.readState(in);
    examiner.readState(in, version);
    meter.readState(in, version);
    if (version > 2) {
      owedUpdates = in.readLong();
      remainderStep = in.readLong();
    }
    if (units != null) {
      units.readState(in);
    }
    memory.readState(in, version, episodesGoOn);
  }
}
