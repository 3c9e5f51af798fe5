package dev.per4j.agent.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.per4j.agent.Corridor;
import dev.per4j.agent.Episode;
import dev.per4j.agent.Networks;
import dev.per4j.agent.training.Result.Ending;
import dev.per4j.gym.CartPole;
import dev.per4j.gym.Step;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which a run could lose or spoil what it has. */
class LostWorkTest {
  @TempDir Path dir;

  private static Settings.Builder small() {
    return Runs.small().steps(400).maxEpisodeSteps(300);
  }

  static Stream<Throwable> failures() {
    return Stream.of(
        new IOException("checked"), new AssertionError("asserted"), new StackOverflowError("deep"));
  }

  private static Corridor failingAt250(Throwable failure) {
    return new Corridor() {
      @Override
      public Step step(int action) {
        if (position[0] == 250) {
          throw ExceptionUtils.asRuntimeException(failure);
        }
        return super.step(action);
      }
    };
  }

  @ParameterizedTest
  @MethodSource("failures")
  void whateverAnEnvironmentThrowsTheRunIsSaved(Throwable failure) throws IOException {
    var failing = Trainer.builder(() -> failingAt250(failure)).settings(small().build());
    assertThatThrownBy(() -> Runs.run(failing.folder(dir))).isSameAs(failure);
    assertThat(dir.resolve("model.zip")).exists();
    assertThat(Runs.run(Trainer.builder(Corridor::new).folder(dir)).resumedAtStep()).isEqualTo(250);
  }

  @Test
  void runFromAModelThatIsKilledBeforeItsFirstCheckpointRepeatsNoRow() throws IOException {
    Path model = dir.resolve("given.zip");
    Runs.run(Trainer.builder(Corridor::new).settings(small().build())).policy().save(model);
    var folder = new RunFolder(dir.resolve("run"));
    var trainer = Trainer.builder(Corridor::new).settings(small().build()).from(model);
    Runs.run(trainer.folder(folder.path()));
    String rows = Files.readString(folder.file(RunFolder.Table.EVALUATIONS));
    Files.delete(folder.checkpoint());
    Files.delete(folder.model());
    Runs.run(trainer);
    assertThat(rows).contains("\n0,");
    assertThat(folder.file(RunFolder.Table.EVALUATIONS)).hasContent(rows);
  }

  @ParameterizedTest
  @MethodSource("failures")
  void theLearnerHearsOfWhateverAnActorThrows(Throwable failure) {
    var failing =
        Trainer.builder(() -> failingAt250(failure)).settings(small().steps(100_000).build());
    assertThatThrownBy(() -> Runs.run(failing.actors(2).folder(dir))).isSameAs(failure);
    assertThat(dir.resolve("model.zip")).exists();
  }

  @ParameterizedTest
  @MethodSource("failures")
  void whateverAListenerThrowsTheRunIsSaved(Throwable failure) throws IOException {
    var listener =
        new RunListener() {
          @Override
          public void onEpisode(long step, Episode episode) {
            throw ExceptionUtils.asRuntimeException(failure);
          }
        };
    var trainer = Trainer.builder(Corridor::new).settings(small().build()).listener(listener);
    assertThatThrownBy(() -> Runs.run(trainer.folder(dir))).isSameAs(failure);
    assertThat(Runs.run(Trainer.builder(Corridor::new).folder(dir)).resumedAtStep()).isEqualTo(300);
  }

  /** The run's one round is its closing one at 150 steps, and a regular one at 200. */
  @ParameterizedTest
  @ValueSource(ints = {150, 200})
  void longRoundOfUpdatesHasCheckpoints(int steps) throws IOException {
    var settings = small().steps(steps).trainInterval(200).gradientSteps(Integer.MAX_VALUE);
    var builder = Trainer.builder(Corridor::new).settings(settings.build()).folder(dir);
    var current = new AtomicReference<Trainer>();
    builder.listener(
        new RunListener() {
          @Override
          public void onCheckpoint(long step) {
            if (current.get().agent().updates() > 0) {
              throw new InternalError("killed");
            }
          }
        });
    try (Trainer trainer = builder.checkpointInterval(Duration.ZERO).build()) {
      current.set(trainer);
      assertThatThrownBy(trainer::run).hasMessage("killed");
    }
    try (Trainer resumed = builder.build()) {
      assertThat(resumed.agent().updates()).isEqualTo(current.get().agent().updates());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {150, 200})
  void roundThatWasStoppedHalfWayIsFinishedOnce(int steps) throws IOException {
    Settings settings = small().steps(steps).trainInterval(200).gradientSteps(50).build();
    var current = new AtomicReference<Trainer>();
    var network = Networks.dense(4, List.of(8), 2, 1e-2, 1);
    var builder = Trainer.builder(CartPole::new).settings(settings);
    Runs.run(builder.network(network.clone()).folder(dir.resolve("whole")));
    network.setListeners(
        new BaseTrainingListener() {
          @Override
          public void iterationDone(Model model, int iteration, int epoch) {
            if (current.get().agent().updates() == 20) {
              current.get().stop();
            }
          }
        });
    builder.network(network).folder(dir.resolve("broken"));
    for (int updates : new int[] {20, 50}) {
      try (Trainer trainer = builder.build()) {
        current.set(trainer);
        assertThat(trainer.run().updates()).isEqualTo(updates);
      }
    }
    assertThat(Networks.load(dir.resolve("broken/model.zip")).params())
        .isEqualTo(Networks.load(dir.resolve("whole/model.zip")).params());
  }

  @Test
  void failingSnapshotCostsOnlyTheEpisode() throws IOException {
    class Camera extends Corridor {
      @Override
      public Optional<byte[]> snapshot() {
        if (position[0] == 100) {
          throw new IllegalStateException("no film");
        }
        return Optional.empty();
      }
    }
    var trainer = Trainer.builder(Camera::new).settings(small().build()).folder(dir);
    assertThatThrownBy(() -> Runs.run(trainer)).hasMessage("no film");
    assertThat(Runs.run(trainer).resumedAtStep()).isEqualTo(400);
  }

  @Test
  void runSolvedInItsClosingEvaluationStaysSolvedAndWritesNothing() throws IOException {
    var settings = small().steps(150).maxEpisodeSteps(5).solvedAt(0.0).evaluationInterval(1000);
    var trainer = Trainer.builder(Corridor::new).folder(dir);
    assertThat(Runs.run(trainer.settings(settings.build())).ending()).isEqualTo(Ending.SOLVED);
    Map<Path, FileTime> before = changeTimes();

    Result again = Runs.run(trainer.settings(settings.steps(200_000).build()));
    assertThat(again.ending()).isEqualTo(Ending.SOLVED);
    assertThat(again.steps()).isEqualTo(150);
    assertThat(changeTimes()).isEqualTo(before);
  }

  private Map<Path, FileTime> changeTimes() throws IOException {
    Map<Path, FileTime> times = new TreeMap<>();
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.toList()) {
        times.put(file, Files.getLastModifiedTime(file));
      }
    }
    return times;
  }

  /** Both models score 9; then the first and the second play two more episodes each. */
  @ParameterizedTest
  @CsvSource({"8, 7, 200", "8, 8, 200", "7, 8, 400"})
  void tieAloneDoesNotReplaceTheBestModel(int first, int second, int kept) throws IOException {
    var settings = Runs.small().evaluationInterval(200).evaluationEpisodes(1);
    var scripted = Runs.scripted(seed -> {}, 9, 9, first, first, second, second);
    settings.explorationSteps(100).annealingSteps(400);
    settings.confirmationEpisodes(2).steps(400).keepBest(true);
    Result best = Runs.run(scripted.settings(settings.build()));
    settings.steps(kept).keepBest(false);
    Result expected = Runs.run(Trainer.builder(Corridor::new).settings(settings.build()));
    assertThat(best.policy().actionValues(new float[] {1}))
        .isEqualTo(expected.policy().actionValues(new float[] {1}));
  }

  static Stream<Function<String, byte[]>> editors() {
    return Stream.of(
        text -> text.replace("\n", "\r\n").getBytes(StandardCharsets.UTF_8),
        text -> ("\uFEFF" + text.strip()).getBytes(StandardCharsets.UTF_8),
        text -> text.replace("\n", "\n\n").getBytes(StandardCharsets.UTF_16),
        text -> text.replace(',', ';').replace('.', ',').getBytes(StandardCharsets.UTF_8),
        text -> text.replaceAll("[^,\n]+", "\"$0\"").getBytes(StandardCharsets.UTF_8),
        text -> (text + "1").getBytes(StandardCharsets.UTF_8));
  }

  @ParameterizedTest
  @MethodSource("editors")
  void tablesThatWereSavedAgainKeepTheirRows(Function<String, byte[]> editor) throws IOException {
    var settings = small().evaluationInterval(150).evaluationEpisodes(1).keepBest(true);
    var trainer = Trainer.builder(CartPole::new);
    Runs.run(trainer.settings(settings.build()).folder(dir.resolve("edited")));
    for (String table : List.of("episodes.csv", "evaluations.csv", "metrics.csv")) {
      Path file = dir.resolve("edited").resolve(table);
      Files.write(file, editor.apply(Files.readString(file)));
    }
    Runs.run(trainer.settings(settings.steps(600).build()));
    Runs.run(trainer.folder(dir.resolve("whole")));
    for (String table : List.of("episodes.csv", "evaluations.csv")) {
      assertThat(dir.resolve("edited").resolve(table))
          .hasSameBinaryContentAs(dir.resolve("whole").resolve(table));
    }
  }

  @ParameterizedTest
  @CsvSource({"gamma, 0.5", "capacity, 999", "learningRate, 0.5", "seed, 8"})
  void editedSettingIsRefusedByName(String setting, String value) throws IOException {
    Runs.run(Trainer.builder(Corridor::new).settings(small().build()).folder(dir));
    Runs.edit(dir, setting, value);
    assertThatThrownBy(Trainer.builder(Corridor::new).folder(dir)::build)
        .isInstanceOf(SettingException.class)
        .hasMessageContainingAll("the run has " + setting, "not " + value);
  }

  /** With 301 steps, a regular evaluation and the closing one fall on the same step. */
  @ParameterizedTest
  @CsvSource({"300, 200", "301, 301"})
  void bestModelOfAClosingEvaluationOutlivesAnExtension(int steps, int every) throws IOException {
    var settings = small().steps(steps).evaluationInterval(every).evaluationEpisodes(1);
    Runs.run(Runs.scripted(seed -> {}, 1, 9).settings(settings.build()).folder(dir));
    byte[] best = Files.readAllBytes(dir.resolve("model.zip"));
    Runs.run(Runs.scripted(seed -> {}, 2).settings(settings.steps(400).build()).folder(dir));
    Runs.run(Runs.scripted(seed -> {}, 9).settings(settings.steps(600).build()).folder(dir));
    assertThat(dir.resolve("model.zip")).hasBinaryContent(best);
    Runs.run(Runs.scripted(seed -> {}, 10, 3).settings(settings.steps(800).build()).folder(dir));
    assertThat(Files.readAllBytes(dir.resolve("model.zip"))).isNotEqualTo(best);
  }

  @Test
  void scoreFromJustBeforeAKillIsNotCreditedToAnOlderModel() throws IOException {
    var settings = small().evaluationInterval(200).evaluationEpisodes(1).explorationSteps(100);
    var longer = settings.annealingSteps(400).steps(400).build();
    Runs.run(Runs.scripted(seed -> {}, 1).settings(settings.steps(120).build()).folder(dir));
    Files.delete(dir.resolve("evaluations.csv"));
    byte[] older = Files.readAllBytes(dir.resolve("model.zip"));
    // Leaves what a kill does just after an evaluation, during which there was a checkpoint.
    assertThatThrownBy(() -> Runs.run(Runs.scripted(seed -> {}).settings(longer).folder(dir)));
    Files.write(dir.resolve("model.zip"), older);
    Files.writeString(dir.resolve("evaluations.csv"), "200,1,9.0\n", StandardOpenOption.APPEND);

    Runs.run(Runs.scripted(seed -> {}, 9, 1).settings(longer).folder(dir));
    assertThat(Files.readAllBytes(dir.resolve("model.zip"))).isNotEqualTo(older);
  }

  @Test
  void runThatFailedBeforeItsFirstUpdateGivesWayToOtherSettings() throws IOException {
    var settings = small().learningStarts(300);
    var failing = Trainer.builder(() -> failingAt250(new IOException("down"))).folder(dir);
    assertThatThrownBy(() -> Runs.run(failing.settings(settings.build()))).hasMessage("down");
    for (Settings.Builder fitting : List.of(Settings.builder(), Settings.builder().steps(900))) {
      try (Trainer same = failing.settings(fitting.build()).build()) {
        assertThat(same.steps()).isEqualTo(250);
      }
      new RunFolder(dir).mark(RunFolder.State.FAILED_UNTRAINED);
    }
    assertThatThrownBy(() -> Runs.run(failing.settings(settings.steps(1000).build())));

    Path other = dir.resolve("other");
    assertThatThrownBy(() -> Runs.run(failing.folder(other))).hasMessage("down");
    var mended = Trainer.builder(Corridor::new).settings(settings.batchSize(4).build());
    assertThat(Runs.run(mended.folder(other)).resumedAtStep()).isZero();
  }
}
