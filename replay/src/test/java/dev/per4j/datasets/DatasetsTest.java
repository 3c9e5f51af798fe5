package dev.per4j.datasets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.per4j.datasets.Datasets.Counts;
import dev.per4j.replay.Field;
import dev.per4j.replay.Outcome;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.Row;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetsTest {
  /** -Dper4j.fuzz=100000 searches for some minutes. */
  private static final int FUZZ_ROUNDS = Integer.getInteger("per4j.fuzz", 300);

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"steps.npz", "STEPS.CSV"})
  void framesMasksAndEveryTypeOfInterleavedEnvironmentsComeBack(String name) throws IOException {
    Field<byte[]> frame = Field.bytes("frame", 1, 40, 40);
    Field<boolean[]> legal = Field.booleans("legal", 2);
    Field<double[]> time = Field.doubles("Zeit, \"genau\"");
    Field<long[]> id = Field.longs("=id");
    Field<float[]> action = Field.floats("action", 2);
    var builder =
        ReplayBuffer.builder(1000)
            .frames(frame, 4)
            .observation(legal)
            .field(time)
            .field(id)
            .field(action);
    ReplayBuffer written = builder.build();
    Random random = new Random(1);
    byte[][] frames = new byte[3][frame.length()];
    Row row = written.newRow();
    for (int t = 0; t < 300; t++) {
      byte[] screen = frames[t % 3];
      row.set(frame, screen).set(legal, new boolean[] {screen[0] > 0, true});
      random.nextBytes(screen);
      row.setNext(frame, screen).setNext(legal, new boolean[] {screen[0] > 0, true});
      row.set(time, random.nextGaussian()).set(id, random.nextLong()).reward(random.nextFloat());
      row.set(action, new float[] {Float.MIN_VALUE, (float) Math.exp(random.nextGaussian() * 9)});
      written.writer(t % 3).add(row.outcome(Outcome.of(t % 31 == 0, t % 47 == 0)));
    }
    Path file = dir.resolve(name);

    Counts counts = Datasets.write(written, file);
    ReplayBuffer read = builder.build();

    assertThat(counts).isEqualTo(new Counts(300, 10 + 6 + 3));
    assertThat(Datasets.check(file, read.schema())).isEqualTo(counts);
    assertThat(Datasets.read(file, read)).isEqualTo(counts);
    assertThat(Samples.steps(read)).isEqualTo(Samples.steps(written));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 511, 512, 513, 1023})
  void anyNumberOfStepsAroundAChunkComesBack(int steps) throws IOException {
    for (String name : List.of("steps.npz", "steps.csv")) {
      ReplayBuffer read = Samples.builder().build();
      Datasets.write(Samples.filled(steps), dir.resolve(name));
      assertThat(Datasets.read(dir.resolve(name), read).steps()).isEqualTo(steps);
      assertThat(Samples.steps(read)).isEqualTo(Samples.steps(Samples.filled(steps)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"steps.npz", "steps.csv"})
  void returnsStillStopBeforeAnExploratoryStep(String name) throws IOException {
    Field<float[]> place = Field.floats("place");
    var builder = ReplayBuffer.builder(9).observation(place).nStep(3).gamma(1);
    ReplayBuffer written = builder.build();
    for (int t = 0; t < 4; t++) {
      Row row =
          written.newRow().set(place, (float) t).setNext(place, new float[] {t + 1f}).reward(1);
      written.writer(0).add(row.exploratory(t == 1).outcome(Outcome.of(t == 3, false)));
    }
    ReplayBuffer read = builder.build();
    Datasets.write(written, dir.resolve(name));
    Datasets.read(dir.resolve(name), read);

    assertThat(read.drawable()).isEqualTo(4);
    read.forEachBatch(4, batch -> assertThat(batch.rewards()).containsExactly(1, 3, 2, 1));
  }

  @Test
  void readingLeavesAnOpenEpisodeOpenAndAFaultInTheLastLineAddsNothing() throws IOException {
    Path file = dir.resolve("steps.csv");
    Datasets.write(Samples.filled(5000), file);
    ReplayBuffer buffer = Samples.filled(10);
    Datasets.read(file, buffer);
    assertThat(buffer.drawable()).as("two steps wait for their returns").isEqualTo(5008);

    Files.writeString(file, Files.readString(file) + "1,2,3\n");
    for (int held : new int[] {0, 10}) {
      ReplayBuffer spared = Samples.filled(held);
      assertThatIOException()
          .isThrownBy(() -> Datasets.read(file, spared))
          .withMessageContaining("line 5002 has 3 cells");
      assertThat(checkpoint(spared)).isEqualTo(checkpoint(Samples.filled(held)));
    }
    buffer.clear();
    byte[] cleared = checkpoint(buffer);
    assertThatIOException().isThrownBy(() -> Datasets.read(file, buffer));
    assertThat(checkpoint(buffer)).isEqualTo(cleared);
  }

  private static byte[] checkpoint(ReplayBuffer buffer) throws IOException {
    var bytes = new ByteArrayOutputStream();
    buffer.writeTo(bytes);
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"steps.npz", "steps.csv"})
  void aFileMayLieInsideAJar(String name) throws IOException {
    try (var jar = FileSystems.newFileSystem(dir.resolve("app.jar"), Map.of("create", "true"))) {
      Datasets.write(Samples.filled(10), jar.getPath(name));
      Datasets.write(Samples.filled(50), jar.getPath(name));
      ReplayBuffer buffer = Samples.filled(0);
      Datasets.read(jar.getPath(name), buffer);
      assertThat(Samples.steps(buffer)).isEqualTo(Samples.steps(Samples.filled(50)));
    }
  }

  @Test
  void namesThatAFileCannotHoldAreRefusedAndTheOldFileStays() throws IOException {
    Path file = Files.writeString(dir.resolve("steps.npz"), "old");
    for (String name : List.of("rewards", "next_observations", "../up")) {
      ReplayBuffer buffer = Samples.builder().field(Field.ints(name)).build();
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Datasets.write(buffer, file))
          .withMessageContaining(name);
    }
    assertThat(file).hasContent("old");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Datasets.write(Samples.filled(1), dir.resolve("steps.h5")))
        .withMessageContaining(".npz or a .csv");
  }

  @Test
  void aHeaderThatClaimsMoreThanThereIsIsRefused() throws IOException {
    String huge =
        "\u0093NUMPY\1\0F\0{'descr':'<f4','fortran_order':True,'shape':(999999999999999999,6),}   ";
    for (var claim :
        List.of(
            List.of(huge, "too few bytes"),
            List.of("\u0093NUMPY\2\0\377\377\377\177", "header takes 2147483647 bytes"))) {
      Path file = dir.resolve("steps.npz");
      try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
        zip.putNextEntry(new ZipEntry("observations.npy"));
        zip.write(claim.get(0).getBytes(ISO_8859_1));
      }
      assertThatIOException()
          .isThrownBy(() -> Datasets.check(file, Samples.builder().schema()))
          .withMessageContaining(claim.get(1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain.npz", "compressed.npz", "arrays.npz", "steps.csv"})
  void aDamagedFileIsReadOrRefusedAndThenAddsNothing(String name) throws IOException {
    Path file = dir.resolve(name);
    ReplayBuffer source = Samples.filled(4);
    Counts counts =
        name.startsWith("compressed")
            ? Datasets.writeCompressed(source, file)
            : Datasets.write(source, file);
    byte[] good = Files.readAllBytes(file);
    Random random = new Random(1);
    ReplayBuffer buffer = Samples.builder().build();
    int refused = 0;
    for (int round = 0; round < FUZZ_ROUNDS; round++) {
      Files.write(
          file, name.startsWith("arrays") ? damageAnArray(good, random) : damage(good, random));
      buffer.clear();
      try {
        assertThat(Datasets.read(file, buffer).steps()).isEqualTo(buffer.size());
        if (name.startsWith("plain") || name.startsWith("compressed")) {
          // Checksums cover all but the arrays' names, and two arrays are optional.
          assertThat(buffer.size()).isBetween((int) counts.steps() - 1, (int) counts.steps());
          assertThat(Samples.steps(buffer).subList(0, 2))
              .isEqualTo(Samples.steps(source).subList(0, 2));
        }
      } catch (IOException e) {
        refused++;
        assertThat(e.getMessage()).startsWith("cannot read " + file).doesNotEndWith("null");
        assertThat(buffer.size()).isZero();
      }
    }
    assertThat(refused).isGreaterThan(FUZZ_ROUNDS / 2);
  }

  private static byte[] damage(byte[] good, Random random) {
    byte[] bytes =
        random.nextInt(8) == 0 ? Arrays.copyOf(good, random.nextInt(1, good.length)) : good.clone();
    String telling = "0123456789,;.\"'()\n\t-eT<>fiuOb";
    for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
      int value =
          random.nextBoolean()
              ? random.nextInt()
              : telling.charAt(random.nextInt(telling.length()));
      bytes[random.nextInt(bytes.length)] = (byte) value;
    }
    return bytes;
  }

  /** Damages one array, half of them in Fortran order, inside an archive that is sound. */
  private static byte[] damageAnArray(byte[] good, Random random) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int victim = random.nextInt(6);
    try (var in = new ZipInputStream(new ByteArrayInputStream(good));
        var out = new ZipOutputStream(bytes)) {
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        String array = new String(in.readAllBytes(), ISO_8859_1);
        byte[] ordered =
            (random.nextBoolean() ? array : array.replace("False", "True ")).getBytes(ISO_8859_1);
        out.putNextEntry(new ZipEntry(entry.getName()));
        out.write(victim-- == 0 ? damage(ordered, random) : ordered);
      }
    }
    return bytes.toByteArray();
  }
}
