package dev.per4j.datasets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.per4j.replay.Field;
import dev.per4j.replay.Hindsight;
import dev.per4j.replay.PrioritizedReplay;
import dev.per4j.replay.ReplayBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvTest {
  /** Without next observations, so the step that timed out and the last lead nowhere. */
  private static final String CLEAN =
      """
      observations_0,observations_1,actions,rewards,terminals,timeouts
      1.125,-2,0,0.5,0,0
      3,4,1,1500,1,0
      5,6,1,-1,0,0
      7,8,0,2,0,1
      9,10,0,3,0,0
      11,12,1,4,0,0
      """;

  private static final List<String> STEPS =
      List.of(
          "0 1.125 -2.0 3.0 4.0 0.5 continues",
          "1 3.0 4.0 3.0 4.0 1500.0 terminated",
          "1 5.0 6.0 7.0 8.0 -1.0 truncated",
          "0 9.0 10.0 11.0 12.0 3.0 truncated");

  private static final String SEMICOLONS = CLEAN.replace(',', ';');

  @TempDir Path dir;

  private final ReplayBuffer buffer =
      PrioritizedReplay.builder(20).observationSize(2).nStep(2).build();

  static Stream<String> sameSteps() {
    return Stream.of(
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r').strip(),
        CLEAN.replace(',', '\t').replace("timeouts", "TimeLimit.truncated"),
        CLEAN.replace(",", " ,\u00a0").replace("\n", " ,\n"),
        "sep=;\n" + SEMICOLONS.replace('.', ',').replace('-', '\u2212'),
        CLEAN.replaceAll("[^,\n]+", "\"$0\"").replace('.', ',').replace("\",\"", "\", \""),
        "Observations\nExported on,Monday\n\n"
            + CLEAN.replace("\n5", "\n,,,,,\n  \n# reset, again\n5"),
        "# " + CLEAN.toUpperCase(Locale.ROOT).replaceAll("_(\\d)", " [$1]"),
        CLEAN
            .replace("observations", "obs")
            .replace("actions,rewards,terminals,timeouts", "action,reward,terminated,truncated"),
        CLEAN
            .replaceAll("(?m),0$", ",False")
            .replaceAll("(?m),1$", ",TRUE")
            .replace(",1,", ",1.0,"),
        CLEAN.replaceAll("(?m)^", "\"a \"\"note\"\",\nof two lines\","));
  }

  @ParameterizedTest
  @MethodSource
  void sameSteps(String text) throws IOException {
    Datasets.read(Files.writeString(dir.resolve("steps.csv"), text), buffer);
    assertThat(Samples.steps(buffer)).isEqualTo(STEPS);
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("", "a header that names observations, actions, rewards, terminals"),
        arguments(CLEAN.replace("terminals", "done"), "line 1: it has no terminals, only"),
        arguments(CLEAN.replace("timeouts", "observations_2"), "has 2 values, numbered from 0"),
        arguments(CLEAN.replace("timeouts", "next_observations_0"), "no next_observations_1"),
        arguments(CLEAN.replace("timeouts", "Episode"), "no timeouts, so steps would be joined"),
        arguments(CLEAN.replace("timeouts", "is_last"), "regard to its \"is_last\""),
        arguments(CLEAN.replace("timeouts", "traj_id"), "regard to its \"traj_id\""),
        arguments(CLEAN.replace("timeouts", "episode_idx"), "regard to its \"episode_idx\""),
        arguments(CLEAN.replace("timeouts", "next_state"), "regard to its \"next_state\""),
        arguments(CLEAN.replace("timeouts", "rewards"), "it has rewards twice"),
        arguments(CLEAN.replace("1500", ""), "line 3: \"rewards\" must be a finite number"),
        arguments(CLEAN.replace("1500", "NaN"), "but is \"NaN\""),
        arguments(CLEAN.replace("1500", "1e39"), "fits in 32 bits"),
        arguments(CLEAN.replace("1500", "3e38"), "line 3: a reward of 3.0E38"),
        arguments(CLEAN.replace("1500", "15d"), "but is \"15d\""),
        arguments(CLEAN.replace("\n3,", "\n#DIV/0!,"), "line 3: \"observations_0\" must be"),
        arguments(CLEAN.replace("4,1,1500", "4,1.5,1500"), "must be a whole number"),
        arguments(CLEAN.replace("1500,1", "1500,2"), "must be 0 or 1"),
        arguments(CLEAN.replace("0.5", "0,5"), "line 2 has 7 cells, but the header has 6"),
        arguments(CLEAN.replace("1500", "\"1,500\""), "no thousands separators"),
        arguments(SEMICOLONS.replace('.', ',').replace("1500", "1.500"), "one decimal mark"),
        arguments(SEMICOLONS.replace("1500", "1,500.5"), "without thousands separators"),
        arguments(SEMICOLONS.replace("0.5", "1"), "may mean thousands or decimals"),
        arguments("x,".repeat(300_000) + "\n" + CLEAN, "262144"),
        arguments("x".repeat(2_000_000) + "\n" + CLEAN, "1048576"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource
  void refusals(String text, String cause) throws IOException {
    Path file = Files.writeString(dir.resolve("steps.csv"), text);
    assertThatIOException()
        .isThrownBy(() -> Datasets.read(file, buffer))
        .withMessageContaining(cause);
    assertThat(buffer.size()).isZero();
  }

  @Test
  void hindsightIsNotGivenAnInventedLastObservation() throws IOException {
    Path file = Files.writeString(dir.resolve("steps.csv"), CLEAN);
    Field<float[]> seen = Field.floats("observation", 2);
    Hindsight goals =
        Hindsight.within(seen, 0, 1, 1).reward((a, b) -> 0).terminates((a, b) -> false);
    ReplayBuffer relabelling = ReplayBuffer.builder(9).observation(seen).hindsight(goals).build();
    assertThatIOException()
        .isThrownBy(() -> Datasets.read(file, relabelling))
        .withMessageContaining("line 3: hindsight needs");
  }

  @Test
  void textOfAnotherEncodingInAColumnThatIsNotNeededDoesNoHarm() throws IOException {
    Path file =
        Files.writeString(dir.resolve("steps.csv"), CLEAN.replaceAll("(?m)^", "café,"), ISO_8859_1);
    Datasets.read(file, buffer);
    assertThat(Samples.steps(buffer)).isEqualTo(STEPS);
  }

  @Test
  void aResetWithoutAFlagEndsTheEpisodeButIsRefusedWhereFramesAreStacked() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("steps.csv"), "x,x_next,rew,terminal\n1,-0.0,1,0\n0,2,1,0\n7,8,1,0\n");
    Field<float[]> x = Field.floats("x");
    ReplayBuffer plain = ReplayBuffer.builder(9).observation(x).nStep(3).build();

    assertThat(Datasets.read(file, plain).episodes()).isEqualTo(2);
    assertThat(Samples.steps(plain))
        .containsExactly(
            "1.0 -0.0 1.0 continues", "0.0 2.0 1.0 truncated", "7.0 8.0 1.0 truncated");
    assertThatIOException()
        .isThrownBy(() -> Datasets.read(file, ReplayBuffer.builder(9).frames(x, 2).build()))
        .withMessageContaining("line 4: observations differs from the next_observations");
  }
}
