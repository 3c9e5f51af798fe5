package dev.per4j.agent.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.per4j.agent.Corridor;
import dev.per4j.agent.Networks;
import dev.per4j.agent.training.RunFolder.Table;
import dev.per4j.gym.Environment;
import dev.per4j.gym.Step;
import dev.per4j.replay.RateLimit;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.ReplayHub;
import dev.per4j.replay.ReplaySink;
import dev.per4j.replay.SharedReplay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Asserts only what holds for any timing of the threads. */
@Timeout(600)
class ActorThreadsTest {
  @TempDir Path dir;

  @Test
  void actorsFeedTheUpdatesThatTheLearnerWouldMakeAloneAndTheRunResumes() throws IOException {
    var settings = Runs.small().steps(2000).environments(2).gradientSteps(2);
    var trainer = Trainer.builder(Corridor::new).actors(3).folder(dir);
    Result first = Runs.run(trainer.settings(settings.build()));
    assertThat(first.steps()).isEqualTo(2000);
    assertThat(first.updates()).isEqualTo(2 * (2000 - 100) / 4);

    Result second = Runs.run(trainer.actors(1).settings(settings.steps(3000).build()));
    assertThat(second.resumedAtStep()).isEqualTo(2000);
    assertThat(second.updates()).isEqualTo(2 * (3000 - 100) / 4);
    double[][] episodes = new RunFolder(dir).columns(Table.EPISODES, "step", "length");
    assertThat(episodes[0]).isSorted().hasSize((int) second.episodes());
    assertThat(Arrays.stream(episodes[1]).distinct()).containsExactly(5.0);
    assertThatIllegalArgumentException()
        .isThrownBy(trainer.actors(0)::build)
        .withMessageContaining("has actors on threads, not none");
  }

  @Test
  void runThatStoppedInMidRoundGoesOnWithShardsThatLostTheirRows() throws IOException {
    var current = new AtomicReference<Trainer>();
    var network = Networks.dense(1, List.of(8), 2, 1e-2, 1);
    network.setListeners(
        new BaseTrainingListener() {
          @Override
          public void iterationDone(Model model, int iteration, int epoch) {
            if (current.get().agent().updates() == 2) {
              current.get().stop();
            }
          }
        });
    Settings settings = Runs.small().steps(400).trainInterval(50).gradientSteps(5).build();
    var builder = Trainer.builder(Corridor::new).settings(settings).network(network).actors(1);
    for (Result.Ending ending : List.of(Result.Ending.STOPPED, Result.Ending.OUT_OF_STEPS)) {
      try (Trainer trainer = builder.shards(new EmptyShard()).folder(dir).build()) {
        current.set(trainer);
        assertThat(trainer.run().ending()).isEqualTo(ending);
      }
    }
  }

  private static final class EmptyShard implements Shards {
    private SharedReplay hub;

    @Override
    public ReplayHub start(ReplayBuffer.Builder eachShard, RateLimit limit, Settings settings) {
      hub = new SharedReplay(eachShard.build());
      return hub;
    }

    @Override
    public ReplaySink newSink() {
      return hub.newSink();
    }

    @Override
    public int drawable() {
      return 0;
    }

    @Override
    public boolean areGone() {
      return false;
    }
  }

  @Test
  void oneActorsFailureEndsTheRunWhileOthersFeedIt() {
    var made = new AtomicInteger();
    Supplier<Environment> secondFails =
        () ->
            new Corridor() {
              final boolean fails = made.getAndIncrement() == 1;

              @Override
              public Step step(int action) {
                if (fails) {
                  throw new IllegalStateException("broken");
                }
                return super.step(action);
              }
            };
    var settings = Runs.small().steps(Long.MAX_VALUE).stopWhenSolved(false).keepBest(false).build();
    var trainer = Trainer.builder(secondFails).settings(settings).actors(3).folder(dir);
    assertThatThrownBy(() -> Runs.run(trainer)).hasMessage("broken");
    assertThat(dir.resolve("model.zip")).exists();
  }

  /** Action 1 pays, so the episodes show whether the learner's network and epsilon arrive. */
  @Test
  void actorsFollowTheLearner() throws IOException {
    var settings =
        Runs.small().steps(12_000).gamma(0).explorationSteps(0).finalEpsilon(0).keepBest(false);
    Runs.run(Trainer.builder(Corridor::new).settings(settings.build()).actors(1).folder(dir));
    double[] returns = new RunFolder(dir).columns(Table.EPISODES, "return")[0];
    assertThat(Arrays.stream(returns).limit(19).average().orElseThrow()).isBetween(1.0, 4.0);
    assertThat(Arrays.copyOfRange(returns, returns.length - 50, returns.length)).containsOnly(5.0);
  }
}
