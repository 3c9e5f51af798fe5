package dev.per4j.gym.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.atIndex;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.per4j.gym.ClassicControl;
import dev.per4j.gym.Environments;
import dev.per4j.gym.Space;
import dev.per4j.gym.Step;
import dev.per4j.gym.origin.Origin;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The client and our server together, on real Gymnasium. */
class GymnasiumTest {
  @TempDir static Path scratch;
  private static Path monitors;
  private static Path log;
  private static Process server;
  private static GymClient client;

  @BeforeAll
  static void startServer() throws Exception {
    String python = System.getenv().getOrDefault("PER4J_PYTHON", "python3");
    if (!hasGymnasium(python)) {
      String note = python + " has no Gymnasium; set PER4J_PYTHON to a Python that has";
      assertThat(Boolean.getBoolean("per4j.requireGymnasium")).as(note).isFalse();
      System.err.println("Skipping the tests against Gymnasium: " + note);
      abort(note);
    }
    monitors = scratch.resolve("monitors");
    log = scratch.resolve("server.log");
    var command =
        new ProcessBuilder(
            python,
            "server/gym_server.py",
            "--port=0",
            "--import=odd_tasks:register_more",
            "--monitor-dir=" + monitors);
    command.environment().put("PYTHONPATH", "src/test/python");
    server = command.redirectError(log.toFile()).start();
    String banner = server.inputReader().readLine();
    assertThat(banner).as(Files.readString(log)).contains("http://127.0.0.1:");
    client = new GymClient(banner.substring(banner.indexOf("http")));
  }

  private static boolean hasGymnasium(String python) throws InterruptedException {
    try {
      String probe = "import importlib.util as u; exit(not u.find_spec('gymnasium'))";
      return new ProcessBuilder(python, "-c", probe).start().waitFor() == 0;
    } catch (IOException e) {
      return false;
    }
  }

  @AfterEach
  void nothingIsLeftOnTheServer() {
    assertThat(client.list()).isEmpty();
  }

  @AfterAll
  static void stopServer() throws InterruptedException {
    if (server != null) {
      server.destroy();
      server.waitFor();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CartPole-v0", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"})
  void builtInTaskHasGymnasiumsSpacesAndLimits(String id) {
    var builtIn = ClassicControl.named(id);
    try (var remote = client.create(id)) {
      assertThat(client.list()).isEqualTo(Map.of(remote.instanceId(), id));
      assertThat(remote.observationSpace()).isEqualTo(builtIn.observationSpace());
      assertThat(remote.actionSpace()).isEqualTo(builtIn.actionSpace());
      assertThat(remote.solvedAt()).isEqualTo(builtIn.solvedAt());
      assertThat(remote.timeLimit()).isEqualTo(builtIn.timeLimit());
    }
  }

  @Test
  void seedZeroGivesWhatItGivesInPython() {
    try (var env = client.create("CartPole-v1", 0)) {
      float[] first = env.reset();
      assertThat(first[0]).isCloseTo(0.01369617f, within(1e-8f));
      assertThat(env.reset()).isNotEqualTo(first);
      assertThat(env.reset(0)).isEqualTo(first);
      assertThat(env.reset(-5)).isEqualTo(env.reset(-5));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CartPole-v1", "MountainCar-v0"})
  void fallTerminatesAndTimeLimitTruncates(String id) {
    try (var env = client.create(id, 1)) {
      env.reset();
      Step step = env.step(1);
      while (!step.done()) {
        step = env.step(1);
      }
      assertThat(step.terminated()).isEqualTo(id.equals("CartPole-v1"));
      assertThat(step.truncated()).isEqualTo(id.equals("MountainCar-v0"));
    }
  }

  @Test
  void tupleOfDiscretesIsOneHotPartByPart() {
    try (var env = client.create("Blackjack-v1")) {
      assertThat(env.observationSpace())
          .hasToString("Tuple[Discrete(32), Discrete(11), Discrete(2)]");
      float[] expected = new float[45];
      expected[11] = expected[32 + 10] = expected[43] = 1; // Gymnasium deals (11, 10, 0).
      assertThat(env.reset(0)).isEqualTo(expected);
    }
  }

  @Test
  void shapedActionsAndNestedObservationsMakeTheRoundTrip() {
    try (var env = client.create("Echo-v0")) {
      env.reset();
      Step step = env.step(new float[] {0, 0.1f, 0.2f, 0.3f, 0.4f, 0.5f});
      assertThat(step.reward()).isEqualTo(0.3f);
      assertThat(step.observation())
          .containsExactly(0, 0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0);
      assertThat(env.sampleBoxAction()).hasSize(6);
    }
  }

  @Test
  void taxiGivesItsLegalActions() {
    try (var env = client.create("Taxi-v3")) {
      env.reset(0);
      assertThat(env.legalActions()).hasSize(6).contains(true, false);
    }
  }

  @ParameterizedTest
  @CsvSource({"CartPole-v1, false", "Taxi-v3, true", "Legacy-v0, true"})
  void onlyATaskThatSendsMasksHasThemAndAskingLeavesTheSeedsEpisode(String id, boolean masks) {
    try (var asked = client.create(id, 3);
        var other = client.create(id, 3)) {
      assertThat(asked.hasMasks()).isEqualTo(masks);
      assertThat(asked.reset()).isEqualTo(other.reset());
      assertThat(asked.reset()).isEqualTo(other.reset());
      assertThat(asked.hasMasks()).isEqualTo(masks);
    }
  }

  @Test
  void taskThatNeedsASeedCanBeAskedForItsMasks() {
    try (var env = client.withOptions(Map.of("needs_seed", "true")).create("Legacy-v0")) {
      assertThat(env.hasMasks()).isTrue();
    }
  }

  @Test
  void everySeedSuitsRandomStateAndNegativeOnesStayApart() {
    try (var env = client.create("Legacy-v0", Long.MAX_VALUE)) {
      env.reset();
      assertThat(env.reset(0xFFFF_FFFFL)).containsExactly(0xFFFF, 0xFFFF);
      for (long seed : new SplittableRandom(1).longs(50).toArray()) {
        assertThat(env.reset(seed)[0] >= 0x8000).isEqualTo(seed < 0);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, FileNotFoundError, level.txt", "2, SystemExit, the simulator gave up"})
  void tasksErrorArrivesWholeAndIsLogged(int action, String type, String end) throws IOException {
    try (var env = client.create("Legacy-v0")) {
      env.reset();
      assertThatExceptionOfType(GymException.class)
          .isThrownBy(() -> env.step(action))
          .withMessageContainingAll("HTTP 500, " + type, end);
    }
    assertThat(Files.readString(log)).contains("Traceback", "odd_tasks.py", end);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [4,5,3] | uint8 | 255 | 3 | 4 | 5 | 3 | 1
          [3,4,5] | uint8 | 255 | 3 | 4 | 5 | 1 | 20
          [9,4,4] | uint8 | 255 | 9 | 4 | 4 | 1 | 16
          [4,4,9] | uint8 | 255 | 9 | 4 | 4 | 9 | 1
          [3,3,3] | bool  | 1   | 3 | 3 | 3 | 3 | 1
          [4,5]   | uint8 | 1   | 1 | 4 | 5 | 1 | 0
          [4,5]   | uint8 | 10  | 1 | 4 | 5 | 1 | 0
          """)
  void pictureArrivesAsAFrameWithItsChannelsFirst(
      String shape,
      String type,
      int high,
      int channels,
      int height,
      int width,
      int pixelStride,
      int channelStride) {
    var flat = client.withOptions(Map.of("shape", shape, "dtype", type, "high", "" + high));
    try (var floats = flat.create("Picture-v0");
        var env = flat.withFrames().create("Picture-v0")) {
      assertThat(env.observationSpace()).isEqualTo(Space.frame(channels, height, width));
      assertThat(env.reset()).isEmpty();
      assertThat(env.step(7).observation()).isEmpty();
      floats.reset();
      float[] values = floats.step(7).observation();
      int area = height * width;
      for (int i = 0; i < values.length; i++) {
        float value = values[i % area * pixelStride + i / area * channelStride];
        assertThat(Byte.toUnsignedInt(env.frame()[i])).isEqualTo(Math.round(value) * (255 / high));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"[128], uint8", "'[4,5]', float32", "'[2,2,2,2]', uint8"})
  void otherObservationsStayFloats(String shape, String type) {
    var options = Map.of("shape", shape, "dtype", type);
    try (var env = client.withFrames().withOptions(options).create("Picture-v0")) {
      assertThat(env.reset()).hasSize(env.observationSpace().size());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          false            | False
          ` FALSE `        | False
          True             | True
          None             | None
          7                | 7
          -.5              | -0.5
          1e3              | 1000.0
          8x8              | '8x8'
          two words        | 'two words'
          3 apples         | '3 apples'
          ``               | ''
          "7"              | '7'
          ['SF', "FG",]    | ['SF', 'FG']
          {"a": [1, null]} | {'a': [1, None]}
          """)
  void optionReachesPythonAsTheValueThatWasMeant(String typed, String seen) {
    var gym = client.withOptions(Map.of(" value ", typed));
    assertRefused("<" + seen + ">", () -> gym.create("Mirror-v0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[1, 2", "(1, 2)", "[True]", "0,5", "1,000"})
  void unclearOptionIsRefused(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> client.withOptions(Map.of("value", typed)).create("Mirror-v0"))
        .withMessageContainingAll("the option value", typed);
  }

  @Test
  void optionsShapeTheTaskAndAreRecordedInItsOrigin() {
    var options = Map.of("map_name", "8x8", "is_slippery", "False", "max_episode_steps", "7");
    try (var first = client.withOptions(options).create("FrozenLake-v1");
        var env = Origin.of(first).supplier("", Duration.ofMinutes(1)).get()) {
      assertThat(env.timeLimit()).hasValue(7);
      env.reset();
      for (int cell = 1; cell < 8; cell++) {
        assertThat(env.step(2).observation()).hasSize(64).contains(1, atIndex(cell));
      }
    }
    var misspelt = client.withOptions(Map.of("slippery", "false"));
    assertRefused("'slippery'", () -> misspelt.create("FrozenLake-v1"));
  }

  @Test
  void wrappersComeFromAFixedList() {
    try (var env = client.withWrappers(List.of("clipreward")).create("Picture-v0")) {
      env.reset();
      assertThat(env.step(5).reward()).isEqualTo(1);
    }
    var unlisted = client.withWrappers(List.of("gymnasium.wrappers:RecordVideo"));
    assertRefused("there are AtariPreprocessing, ClipReward", () -> unlisted.create("CartPole-v1"));
    var unfit = client.withWrappers(List.of("AtariPreprocessing"));
    assertRefused("CartPole-v1 refuses", () -> unfit.create("CartPole-v1"));
  }

  @Test
  void clippedRewardsAreNotHeldToTheTasksScore() {
    try (var clipped = client.withWrappers(List.of("ClipReward")).create("Taxi-v3");
        var plain = client.create("Taxi-v3")) {
      assertThat(clipped.solvedAt()).isEmpty();
      assertThat(clipped.timeLimit()).hasValue(200);
      assertThat(plain.solvedAt()).hasValue(8);
    }
  }

  @Test
  void multiDiscreteActionsAreNumberedWithTheirMasks() {
    try (var env = client.create("Dials-v0")) {
      assertThat(env.actionSpace()).isEqualTo(Space.discrete(6));
      env.reset();
      assertThat(env.legalActions()).containsExactly(true, false, true, true, false, true);
      for (int action = 0; action < 6; action++) {
        int first = action / 3;
        assertThat(env.step(action).observation()).containsExactly(first, action % 3 - 1);
      }
    }
    var huge = client.withOptions(Map.of("sizes", "[257, 256]"));
    assertRefused("65792 combinations; the limit is 65536", () -> huge.create("Dials-v0"));
  }

  @Test
  void stepsTakenTogetherAreThoseTakenOneByOne() {
    var gym = client.withFrames();
    var ids = List.of("Picture-v0", "Taxi-v3", "CartPole-v1", "Picture-v0");
    var together = ids.stream().map(id -> gym.create(id, 1)).toList();
    var alone = ids.stream().map(id -> gym.create(id, 1)).toList();
    Stream.concat(together.stream(), alone.stream()).forEach(RemoteEnvironment::reset);
    for (int round = 0; round < 5; round++) {
      int[] actions = {round, round, round % 2, 8 - round};
      Step[] steps = together.get(0).stepTogether(together, actions).orElseThrow();
      for (int i = 0; i < actions.length; i++) {
        assertThat(steps[i]).usingRecursiveComparison().isEqualTo(alone.get(i).step(actions[i]));
        assertThat(together.get(i).legalActions()).isEqualTo(alone.get(i).legalActions());
      }
      assertThat(together.get(0).frame()).isEqualTo(alone.get(0).frame());
      assertThat(together.get(3).frame()).isEqualTo(alone.get(3).frame());
    }
    Stream.concat(together.stream(), alone.stream()).forEach(RemoteEnvironment::close);
  }

  @Test
  void afterAFailedJointStepEveryEnvironmentNeedsAReset() {
    try (var first = client.create("Legacy-v0");
        var second = client.create("Legacy-v0")) {
      first.reset();
      second.reset();
      assertThatExceptionOfType(GymException.class)
          .isThrownBy(() -> Environments.step(List.of(first, second), new int[] {0, 1}));
      assertThatIllegalStateException().isThrownBy(() -> first.step(0));
      assertThatIllegalStateException().isThrownBy(() -> second.step(0));
    }
  }

  @Test
  void taskThatRendersGivesItsPicture() {
    try (var blind = client.create("Picture-v0");
        var env = client.withRendering().create("Picture-v0")) {
      blind.reset();
      env.reset();
      assertThat(blind.picture()).isEmpty();
      BufferedImage picture = env.picture().orElseThrow();
      assertThat(new Color(picture.getRGB(4, 3))).isEqualTo(new Color(57, 58, 59));
    }
  }

  @Test
  void taskThatTakesNoRenderModeIsStillMade() {
    try (var env = client.withRendering().create("Dials-v0")) {
      env.reset();
      assertThat(env.picture()).isEmpty();
    }
  }

  @Test
  void spacesAnswerSampleAndContains() {
    try (var env = client.create("FrozenLake-v1")) {
      assertThat(env.observationSpace()).isEqualTo(Space.discrete(16));
      assertThat(env.containsAction(env.sampleAction())).isTrue();
      assertThat(env.containsAction(4)).isFalse();
      assertThat(env.observationSpaceContains(Map.of("name", "Discrete", "n", 16))).isTrue();
      assertThat(env.observationSpaceContains(Map.of("shape", List.of(4)))).isFalse();
    }
  }

  @Test
  void monitorRecordsEpisodesAndKeepsEarlierRecords() throws IOException {
    try (var env = client.create("MountainCar-v0")) {
      env.startMonitor("a run", /* force= */ false, /* resume= */ false);
      env.reset();
      while (!env.step(1).done()) {}
      env.closeMonitor();
      assertRefused("already holds records", () -> env.startMonitor("a run", false, false));
      File[] files = monitors.resolve("a run").toFile().listFiles();
      assertThat(files).hasSize(1);
      assertThat(Files.readAllLines(files[0].toPath()).get(1)).startsWith("-200.0,200,");
      env.startMonitor("a run", /* force= */ true, /* resume= */ false);
      assertThat(files[0]).doesNotExist();
    }
  }

  @Test
  void monitorStaysInsideItsFolder() {
    Path outside = scratch.resolve("outside");
    try (var env = client.create("CartPole-v1")) {
      assertRefused("inside", () -> env.startMonitor("../outside", true, false));
      assertRefused("inside", () -> env.startMonitor(outside.toString(), true, false));
    }
    assertThat(outside).doesNotExist();
  }

  @Test
  void requestsCannotImportAModule() {
    assertRefused("must not name a module", () -> client.create("odd_tasks:Echo-v0"));
    var bridged = client.withOptions(Map.of("env_id", "odd_tasks:Echo-v0"));
    assertRefused("must not name a module", () -> bridged.create("GymV21Environment-v0"));
  }

  @Test
  void idMayHaveAnyLetterCase() {
    try (var env = client.create(" frozenlake8X8-V1 ")) {
      assertThat(env.observationSpace()).isEqualTo(Space.discrete(64));
    }
  }

  @Test
  void unknownTaskGetsGymnasiumsAdvice() {
    assertRefused("Did you mean: `CartPole`", () -> client.create("CartPol-v1"));
    assertRefused("start the server with --import", () -> client.create("ALE/Tetris-v5"));
  }

  private static void assertRefused(String reason, Runnable call) {
    assertThatExceptionOfType(GymException.class)
        .isThrownBy(call::run)
        .withMessageContaining("HTTP 400")
        .withMessageContaining(reason);
  }
}
