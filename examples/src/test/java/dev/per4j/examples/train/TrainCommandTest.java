package dev.per4j.examples.train;

import static org.assertj.core.api.Assertions.assertThat;

import dev.per4j.agent.training.Progress;
import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.Setting;
import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Trainer;
import dev.per4j.examples.cli.Main;
import dev.per4j.examples.output.OutputFolder;
import dev.per4j.examples.run.Score;
import dev.per4j.gym.CartPole;
import dev.per4j.gym.Step;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.factory.Nd4j;
import picocli.CommandLine;

class TrainCommandTest {
  @TempDir static Path shared;
  @TempDir Path scratch;
  private static Path run;
  private static Map<String, Object> summary;

  @BeforeAll
  static void trainWithTheDefaults() throws IOException {
    run = shared.resolve("my run");
    Call call = Call.of("train --out", run);
    assertThat(call.err()).isEmpty();
    assertThat(call.status()).isZero();
    summary = new RunFolder(run).summary();
  }

  @Test
  void defaultRunSolvesCartPoleAndRecordsHow() throws IOException {
    assertThat(summary)
        .containsEntry("solved", true)
        .containsEntry("resumedAtStep", 0)
        .containsKeys("steps", "gradientSteps", "trainSeconds", "seed");
    assertThat((double) summary.get("meanReturn")).isGreaterThanOrEqualTo(475);
    assertThat(((Map<?, ?>) summary.get("settings")).keySet())
        .isEqualTo(Settings.builder().build().toMap().keySet());
    assertThat(ImageIO.read(run.resolve("learning-curve.png").toFile()).getWidth()).isPositive();
  }

  @Test
  void plainDl4jPlaysTheModelFromRawObservations() throws IOException {
    var network = ModelSerializer.restoreMultiLayerNetwork(run.resolve("model.zip").toFile());
    var task = new CartPole();
    float[] observation = task.reset(1);
    for (int i = 0; i < 200; i++) {
      Step step =
          task.step(network.output(Nd4j.create(new float[][] {observation})).argMax().getInt(0));
      assertThat(step.done()).isFalse();
      observation = step.observation();
    }
  }

  @Test
  void evaluateRepeatsTheSummarysScore() {
    String score = Score.rounded((double) summary.get("meanReturn"));
    assertThat(Call.of("evaluate", run).out()).startsWith("Mean return " + score + " over 100");
    assertThat(Call.of("evaluate --episodes 3", run).out()).contains("over 3 episodes");
    assertThat(Call.of("evaluate --episodes 0", run).status()).isEqualTo(2);
    assertThat(Call.of("evaluate", scratch).status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --seed 1                          | already holds a run
          --resume --seed 1                 | the run has --seed 0, not 1
          --resume --replay rank            | the run has --replay proportional, not rank
          --resume --env Acrobot-v1         | is on CartPole-v1, not on Acrobot-v1
          --resume --preset zoo             | the run has --preset fast
          --resume --gym 127.0.0.1:1        | not on CartPole-v1 of a Gym server
          --resume --steps 10               | --steps is 10
          """)
  void existingRunIsNeverChangedByAWrongCall(String options, String message) throws IOException {
    byte[] before = Files.readAllBytes(run.resolve("summary.json"));
    Call call = Call.of("train", options, "--out", run);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains(message).hasLineCount(1);
    assertThat(run.resolve("summary.json")).hasBinaryContent(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --env Pong-v5                                | name a Gym server with --gym
          --gamma 1.5                                  | --gamma must be from 0 to 1
          --steps many                                 | --steps must be a whole number
          --learning-rate 0                            | --learning-rate must be finite
          --hidden 8,0                                 | --hidden must be widths
          --replay best                                | [proportional, rank, uniform]
          --preset slow                                | --preset
          --gym ftp://x                                | must look like
          --gym 127.0.0.1:1 --env Taxi-v3 --preset zoo | the zoo preset is for
          --resume                                     | holds no run
          """)
  void wrongCallHasStatusTwoAndLeavesNothing(String options, String message) {
    Path out = scratch.resolve("out");
    Call call = Call.of("train", options, "--out", out);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains(message);
    assertThat(out).doesNotExist();
  }

  @Test
  void divergingRunIsAFailureThatNamesTheStep() {
    Call call = Call.of("train --learning-rate 1e30 --loss squared --out", scratch);
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err()).contains("at step", "diverged").hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"train", "apex", "apex learner"})
  void eachSettingHasAFlag(String command) {
    String help = Call.of(command, "--help").out();
    assertThat(Setting.values()).allMatch(setting -> help.contains(setting.flag()));
  }

  @Test
  void runShorterThanItsRandomStepsSaysSo() {
    Call call = Call.of("train --steps 50 --out", scratch);
    assertThat(call.status()).isZero();
    assertThat(call.out()).contains("untrained", "--learning-starts");
  }

  @Test
  void solvedRunIsNotExtended() throws IOException {
    var before = changeTimes(run);
    assertThat(Call.of("train --resume --steps 1e6 --out", run).out()).startsWith("Solved");
    assertThat(changeTimes(run)).isEqualTo(before);
  }

  @Test
  void compareTrainsEachKindOnEachSeedAndPlotsThem() throws IOException {
    String options = "--replay Rank,uniform --seeds 3-4 --steps 1100 --env cartpole-V0 --out";
    Call call = Call.of("compare", options, scratch);
    assertThat(call.err()).isEmpty();
    assertThat(call.out()).containsPattern("rank +\\d/2").containsPattern("uniform +\\d/2");
    assertThat(scratch.toFile().list())
        .containsExactlyInAnyOrder(
            "rank-3", "rank-4", "uniform-3", "uniform-4", "comparison.png", "comparison.csv");
    assertThat(Call.of("plot", scratch, run, "--out", scratch.resolve("all.png")).status())
        .isZero();
    assertThat(scratch.resolve("all.png")).isNotEmptyFile();

    var before = changeTimes(scratch);
    assertThat(Call.of("compare --resume", options, scratch).out()).containsPattern("rank +\\d/2");
    for (String own : List.of("comparison.png", "rank-3/learning-curve.png")) {
      assertThat(Call.of("plot", run, "--out", scratch.resolve(own)).status()).isEqualTo(2);
    }
    assertThat(changeTimes(scratch)).isEqualTo(before);
  }

  @Test
  void shortCartPoleCanReachTheScoreToStopAt() {
    Settings settings = Preset.FAST.settingsFor("CartPole-v0").build();
    assertThat(settings.solvedAt() + settings.solvedMargin()).isBetween(195.0, 200.0);
  }

  @Test
  void barShowsTheStepsAndTheReturn() {
    var screen = new StringWriter();
    try (var display = new ProgressDisplay(new PrintWriter(screen))) {
      display.showBar(0, 4000);
      display.onProgress(new Progress(1000, 0, 0, 1, 1, 21.5, 0, 0, 0, 0, null, 0, 0));
    }
    assertThat(screen.toString()).contains("\r", "25%", "1000/4000", "return 21.5");
  }

  @Test
  void seedsAreListedAsPeopleTypeThem() {
    assertThat(SeedList.parse(" 1, 4 - 6,5,-2..-1")).isEqualTo(List.of(1L, 4L, 5L, 6L, -2L, -1L));
    assertThat(SeedList.parse(Long.MIN_VALUE + "," + Long.MAX_VALUE))
        .containsExactly(Long.MIN_VALUE, Long.MAX_VALUE);
    for (String wrong :
        List.of("5-1", "9223372036854775808", Long.MIN_VALUE + "-" + Long.MAX_VALUE)) {
      assertThat(Call.of("compare --seeds=" + wrong).err()).contains("--seeds must");
    }
  }

  private static Map<Path, Long> changeTimes(Path folder) throws IOException {
    try (var files = Files.walk(folder)) {
      return files.collect(Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
    }
  }

  @Test
  void resumingAFinishedRunPrintsItsResultAndWritesNothing() throws IOException {
    var before = changeTimes(run);
    Call call = Call.of("train --resume --out", run);
    assertThat(call.status()).isZero();
    assertThat(call.out())
        .startsWith("Solved: mean return " + Score.rounded((double) summary.get("meanReturn")));
    assertThat(changeTimes(run)).isEqualTo(before);
  }

  @Test
  void editedSettingIsRefusedThoughTheRunHadFinished() throws IOException {
    Call.of("train --steps 1 --score-episodes 1 --out", scratch);
    Path file = scratch.resolve("settings.json");
    Files.writeString(file, Files.readString(file).replace("\"gamma\" : 0.99", "\"gamma\" : 0.5"));
    Call call = Call.of("train --resume --out", scratch);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains("the run has --gamma 0.99, not 0.5");
  }

  @Test
  void compareGoesOnOnlyWithAComparison() {
    for (Path folder : List.of(run, scratch, scratch.resolve("missing"))) {
      Call call = Call.of("compare --resume --out", folder);
      assertThat(call.status()).isEqualTo(2);
      assertThat(call.err()).contains(folder.equals(run) ? "a single run" : "no comparison");
    }
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void givenScoreIsNotRaisedByThePresetsMargin() throws IOException {
    var options = CommandLine.populateCommand(new RunOptions());
    assertThat(options.newPlan(Map.of()).settings().solvedMargin()).isEqualTo(20);
    assertThat(options.newPlan(Map.of("solvedAt", 490)).settings().solvedMargin()).isZero();
    assertThat(
            options.newPlan(Map.of("solvedAt", 490, "solvedMargin", 3)).settings().solvedMargin())
        .isEqualTo(3);
  }

  @Test
  void folderOfTheLibrarysTrainerIsLikeTheCommands() throws IOException {
    Settings settings = Settings.builder().steps(10).maxEpisodeSteps(3).build();
    try (var trainer = Trainer.builder(CartPole::new).settings(settings).folder(scratch).build()) {
      trainer.run();
    }
    assertThat(Call.of("evaluate", scratch).out()).startsWith("Mean return 3.00");
    assertThat(Call.of("train --resume --steps 20 --out", scratch).out()).contains("at step 10");
    Files.delete(scratch.resolve("run.json"));
    Call unnamed = Call.of("evaluate", scratch);
    assertThat(unnamed.status()).isEqualTo(2);
    assertThat(unnamed.err()).contains("does not name its task", "--env");
    assertThat(Call.of("evaluate --env CartPole-v1", scratch).out()).startsWith("Mean return 3.00");
    assertThat(Call.of("evaluate --env Acrobot-v1", scratch).status()).isEqualTo(2);
  }

  @Test
  void straySpacesCountOnlyInPaths() {
    var train =
        Main.commandLine()
            .parseArgs("train", "--preset", "Zoo ", "--gym-timeout= 2", "--out", " a")
            .subcommand();
    assertThat(train.matchedOptionValue("--preset", Preset.FAST)).isEqualTo(Preset.ZOO);
    assertThat(train.matchedOptionValue("--gym-timeout", 0.0)).isEqualTo(2);
    assertThat(train.matchedOptionValue("--out", scratch)).isEqualTo(Path.of(" a"));
    var evaluate = Main.commandLine().parseArgs("evaluate", "a", "--episodes", " 5").subcommand();
    assertThat(evaluate.matchedOptionValue("--episodes", 0)).isEqualTo(5);
  }

  @Test
  void runThatDoesNotFitTheMemoryLeavesItsFolderFree() throws Exception {
    Path out = scratch.resolve("out");
    Path log = scratch.resolve("log");
    Process process = Call.start(List.of("-Xmx64m"), log, "train --hidden 4000,4000 --out", out);
    assertThat(process.waitFor()).isPositive();
    assertThat(log).content().contains("-Xmx").hasLineCount(1);
    assertThat(OutputFolder.create(out, "")).isEqualTo(out);
  }
}
