package dev.per4j.examples.train;

import static org.assertj.core.api.Assertions.assertThat;

import dev.per4j.agent.training.RunFolder;
import dev.per4j.gym.Environment;
import dev.per4j.gym.Space;
import dev.per4j.gym.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareCommandTest {
  private static final String TASK = "--steps 2000 --hidden 8 --env " + Savings.class.getName();

  @TempDir Path dir;

  /** Take 1 now, or wait a step for 2. */
  public static final class Savings implements Environment {
    private boolean waited;

    @Override
    public Space observationSpace() {
      return Space.box(1);
    }

    @Override
    public Space actionSpace() {
      return Space.discrete(2);
    }

    @Override
    public float[] reset(long seed) {
      waited = false;
      return new float[] {0};
    }

    @Override
    public Step step(int action) {
      int reward = waited ? 2 : action;
      waited = true;
      return new Step(new float[] {1}, reward, reward > 0, false);
    }

    @Override
    public OptionalDouble solvedAt() {
      return OptionalDouble.of(2);
    }
  }

  @Test
  void saysWhichVariantIsBetterAndCountsRunsThatNeverReachTheScore() throws IOException {
    String options = "--vary Gamma=0,0.99 --seeds 1-4 --n-step 1 --target-interval 20 --jobs 2";
    Call call = Call.of("compare --learning-rate 0.02", options, TASK, "--out", dir);
    assertThat(call.err()).isEmpty();
    assertThat(call.out())
        .contains("8/8 runs", "gamma=0.99 scores higher than gamma=0.0", "needs fewer steps")
        .containsPattern("gamma=0.0 +0/4 +>2000 +2000 or more");
    assertThat(Files.readAllLines(dir.resolve("comparison.csv")))
        .containsExactly(
            "variant,measure,runs,reached,iqm,low,high,ratio,ratioLow,ratioHigh,verdict",
            "gamma=0.0,score,4,,1,1,1,,,,baseline",
            "gamma=0.99,score,4,,2,2,2,2,2,2,higher",
            "gamma=0.0,steps,4,0,>2000,2000,,,,,baseline",
            "gamma=0.99,steps,4,4,1000,1000,1000,<0.5,0,0.5,fewer");
  }

  @Test
  void seedThatIsAddedLaterGetsTheSchedulesOfTheOthers() throws IOException {
    String common = "--replay rank --env " + Savings.class.getName() + " --out";
    Call.of("compare --seeds 1 --steps 100", common, dir);
    assertThat(Call.of("compare --resume --seeds 1-2 --steps 200", common, dir).out())
        .contains("at least 4 seeds");
    assertThat(new RunFolder(dir.resolve("rank-2")).settings().orElseThrow().toMap())
        .containsEntry("steps", 200L)
        .containsEntry("annealingSteps", 100L);
  }

  @Test
  void variantThatWasNotBegunGetsTheSettingsOfTheOthers() throws IOException {
    Call.of("compare --seeds 1 --replay uniform --preset none --steps 60 --hidden 8 --out", dir);
    assertThat(Call.of("compare --seeds 1 --resume --out", dir).status()).isZero();
    assertThat(settingsOf("proportional-1"))
        .containsEntry("replay", "proportional")
        .usingRecursiveComparison()
        .ignoringFields("replay", "threads")
        .isEqualTo(settingsOf("uniform-1"));
  }

  @Test
  void variantThatWasNotBegunGetsWhatFollowsFromItsValues() throws IOException {
    Call.of("compare --seeds 1 --preset none --hidden 8 --vary steps=60 --out", dir);
    Call.of("compare --seeds 1 --preset none --resume --vary steps=60,80 --out", dir);
    assertThat(settingsOf("steps-80-1"))
        .containsEntry("hidden", List.of(8))
        .containsEntry("annealingSteps", 80L);
  }

  private Map<String, Object> settingsOf(String run) throws IOException {
    return new RunFolder(dir.resolve(run)).settings().orElseThrow().toMap();
  }

  @Test
  void resumeAloneKeepsTheStepsAndThePreset() throws IOException {
    Call.of("compare --seeds 1 --steps 60 --out", dir);
    assertThat(Call.of("compare --seeds 1 --resume --out", dir).out()).contains("after 60 steps");
  }

  @Test
  void variantsAreEveryCombinationUnderCleanNames() {
    assertThat(Variant.combine(List.of("hidden=64x64, [8,8],64;64", "learning-rate = 1e-3,0.001")))
        .map(Variant::toString)
        .containsExactly("hidden=64x64 learningRate=0.001", "hidden=8x8 learningRate=0.001");
    assertThat(Variant.combine(List.of("conv=none,[8x3,8x3/2]")))
        .map(Variant::toString)
        .containsExactly("conv=none", "conv=8x3/1+8x3/2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--vary alpha | a setting and its values",
        "--vary alfa=1,2 | no setting is called alfa",
        "--vary alpha=1,,2 | an empty one",
        "--vary alpha=1,-2 | --alpha must be",
        "--vary seed=1,2 | --seeds",
        "--vary alpha=1,2 --alpha 3 | drop --alpha",
        "--vary replay=rank --replay uniform | varied twice",
        "--vary hindsight=0,0.5 | needs a task with goals",
        "--jobs 0 | --jobs must be at least 1"
      })
  void wrongVariantIsRefusedBeforeAnyRun(String options, String cause) {
    Call call = Call.of("compare", options, TASK, "--out", dir);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains(cause);
    assertThat(dir).isEmptyDirectory();
  }
}
