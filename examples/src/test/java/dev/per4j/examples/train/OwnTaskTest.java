package dev.per4j.examples.train;

import static org.assertj.core.api.Assertions.assertThat;

import dev.per4j.agent.Policy;
import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.Settings;
import dev.per4j.replay.ReplayBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on a class, files and models that a user brings. */
class OwnTaskTest {
  private static final String GUESS =
      """
      package my;
      import dev.per4j.gym.*;
      import java.awt.image.BufferedImage;
      import java.util.*;

      public class Guess implements Environment {
        final float prize;
        final int size;
        final int lastStep;
        int shown;
        int steps;

        public Guess(Map<String, String> options) {
          prize = Float.parseFloat(options.getOrDefault("prize", "1"));
          size = Integer.parseInt(options.getOrDefault("size", "1"));
          lastStep = Integer.parseInt(options.getOrDefault("last", "-1"));
        }

        public Space observationSpace() { return Space.box(1); }
        public Space actionSpace() { return Space.discrete(2); }
        public OptionalInt timeLimit() { return OptionalInt.of(1); }

        public float[] reset(long seed) {
          float[] observation = new float[size];
          observation[0] = shown = new SplittableRandom(seed).nextInt(2);
          return observation;
        }

        public Step step(int action) {
          if (++steps == lastStep) throw new Error("not written yet");
          return new Step(new float[1], action == shown ? prize : 0, true, false);
        }

        public Optional<BufferedImage> picture() {
          return Optional.of(new BufferedImage(30, 20, BufferedImage.TYPE_INT_RGB));
        }
      }
      """;
  private static final String SHORT =
      "--learning-starts 100 --hidden 8 --learning-rate 0.01 --steps";

  @TempDir static Path shared;
  @TempDir Path scratch;
  private static Path classes;
  private static Path run;

  @BeforeAll
  static void train() throws IOException {
    classes = Files.createDirectory(shared.resolve("my classes"));
    Path source = Files.writeString(shared.resolve("Guess.java"), GUESS);
    ToolProvider.getSystemJavaCompiler()
        .run(null, null, null, "-proc:none", "-d", "" + classes, "" + source);
    run = shared.resolve("run");
    Call call = own("train --env my.Guess --env-option prize=3", SHORT, "2000 --out", run);
    assertThat(call.err()).isEmpty();
    assertThat(call.out()).contains("mean return 3.00 over 100");
  }

  private static Call own(Object... parts) {
    return Call.of(Stream.concat(Stream.of(parts), Stream.of("--class-path", classes)).toArray());
  }

  @Test
  void runRecordsTheClassAndItsOptionsButNeverWhereItsCodeIs() throws IOException {
    assertThat(own("evaluate", run).out()).startsWith("Mean return 3.00");
    assertThat(own("evaluate --env-option prize=5", run).out()).startsWith("Mean return 5.00");
    assertThat(run.resolve("run.json")).content().contains("my.Guess").doesNotContain("my classes");
    Call call = Call.of("evaluate", run);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains("my.Guess", "class path").hasLineCount(1);
    assertThat(own("train --resume --env-option prize=4 --out", run).err()).contains("prize=3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --env my.Gues                        | my.Gues
          --env java.lang.String               | Environment
          --env my.Guess --env-option price=1  | price
          --env my.Guess --env-option prize=x  | "x"
          --env my.Guess --env-option size=2   | 2 values
          --env my.Guess --settings none.json  | none.json
          --env my.Guess --prefill none.csv    | none.csv
          --env my.Guess --from nowhere        | nowhere
          --env my.Guess --hindsight 0.5       | --hindsight needs a task with goals
          --env my.Guess --conv 8x3/1          | picture
          """)
  void wrongCallGetsOneLineAndLeavesNothing(String options, String cause) {
    Call call = own("train", options, "--out", scratch.resolve("out"));
    assertThat(call.err()).contains(cause).hasLineCount(1);
    assertThat(call.status()).isEqualTo(2);
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void failureDuringTheCheckNamesItsPlaceInTheClass() {
    Call call = own("train --env my.Guess --env-option size=0 --out", scratch.resolve("out"));
    assertThat(call.err()).contains("my.Guess.reset(Guess.java:").hasLineCount(1);
  }

  @Test
  void failureInMidRunSaysHowToGoOn() {
    Call call = own("train --env my.Guess --env-option last=900 --steps 999 --out", scratch);
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err())
        .contains("not written yet (Error at my.Guess.step", "The run is saved", "--class-path")
        .hasLineCount(1);
  }

  @Test
  void settingsFileOfARunRepeatsItAndFlagsOverrideTheFile() throws IOException {
    Path file = run.resolve("settings.json");
    Path again = scratch.resolve("again");
    own("train --env my.Guess --env-option prize=3 --settings", file, "--out", again);
    assertThat(again.resolve("model.zip")).hasSameBinaryContentAs(run.resolve("model.zip"));

    Path other = scratch.resolve("other");
    own("train --env my.Guess --steps 200 --settings", file, "--out", other);
    assertThat(new RunFolder(other).settings())
        .contains(Settings.read(file).toBuilder().steps(200).build());
  }

  @Test
  void runFromAnotherStartsWithItsValuesAndItsTask() throws IOException {
    Call call = own("train --steps 50 --from", run, "--out", scratch);
    assertThat(call.out()).contains("my.Guess", "mean return 3.00");
    float[] one = {1};
    assertThat(Policy.load(scratch.resolve("model.zip")).actionValues(one))
        .containsExactly(Policy.load(run.resolve("model.zip")).actionValues(one));
    assertThat(own("train --resume --steps 100 --out", scratch).status()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "steps.npz,--prefill,2200",
    "steps.CSV,--prefill,2200",
    "steps.npz,--demonstrations,200"
  })
  void exportedStepsFeedAnotherRun(String name, String option, int rows) throws IOException {
    Path file = scratch.resolve(name);
    assertThat(Call.of("export", run, "--out", file).out()).contains("2,000 steps");
    Path fed = scratch.resolve("fed");
    Call call = own("train --env my.Guess", SHORT, "200", option, file, "--out", fed);
    assertThat(call.err()).isEmpty();
    try (ReplayBuffer buffer = new RunFolder(fed).buffer()) {
      assertThat(buffer.size()).isEqualTo(rows);
    }
    Call cramped =
        own("train --env my.Guess --capacity 100 --prefill", file, "--out", scratch.resolve("no"));
    assertThat(cramped.err()).contains("--capacity is 100", "has 2000 steps");
    Path other = Files.writeString(scratch.resolve("other.csv"), "");
    assertThat(own("train --resume", option, other, "--out", fed).err()).contains("not " + other);
    assertThat(own("train --resume", option, file, "--out", fed).err()).isEmpty();
    Files.delete(file);
    assertThat(own("train --resume --steps 300 --out", fed).err()).isEmpty();
  }

  @Test
  void policyLeavesAsAFilmAndAsOnnx() throws IOException {
    Path film = scratch.resolve("film.gif");
    assertThat(own("evaluate", run, "--video", film).status()).isZero();
    assertThat(ImageIO.read(film.toFile()).getWidth()).isPositive();
    Path onnx = scratch.resolve("policy.onnx");
    assertThat(Call.of("export", run, "--out", onnx).status()).isZero();
    assertThat(onnx).isNotEmptyFile();
    assertThat(Call.of("export", run, "--out", run.resolve("episodes.csv")).status()).isEqualTo(2);
  }

  @Test
  void actorThreadsTakeAClassToo() {
    Call call = own("apex --actors 2 --env my.Guess", SHORT, "500 --out", scratch);
    assertThat(call.err()).isEmpty();
    assertThat(call.out()).contains("after 500 steps");
  }
}
