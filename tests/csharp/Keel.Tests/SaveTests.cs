#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Keel.Tests
{
    internal static class SaveTests
    {
        [Test]
        public static void ASaveBringsTheGameBack()
        {
            GameWorld world = Probe.InWorld(), other = Probe.InWorld();
            string path = Path.Combine(Fixtures.Scratch, "şöyle.keelsave");
            world.RunTicks(5);
            byte[] save = world.Save(new byte[] { 0, 255 });
            world.SaveFile(path);
            other.LoadFile(path);
            Expect.Equal(null, SaveDiff.FindFirst(save, other.Save()));
            world.RunTicks(5);
            other.RunTicks(5);
            Expect.Equal((10, world.Hash), (other.Get<Probe>().Total, other.Hash));
            Expect.That(SaveDiff.FindFirst(save, other.Save()) is not null);

            SaveHeader header = SaveHeader.Read(save);
            Expect.Equal(("Test", 5L, "0 255", 5), (header.WorldName, SaveHeader.ReadFile(path).Tick,
                string.Join(" ", header.Note.ToArray()), header.Hour));
            save[save.Length / 2] ^= 1;
            Expect.Refused(KeelStatus.Corrupt, "", () => world.Load(save));
            Expect.Refused(KeelStatus.IO, "", () => world.SaveFile(Path.Combine(path, "below a file")));
        }

        [Test]
        public static void AFailedSaveOrLoadThrowsAndChangesNothing()
        {
            (string? failing, var thrown) = (null as string, new FormatException("boom"));
            GameWorld world = Probe.InWorld((_, step) =>
            {
                if (step == failing)
                {
                    failing = null;
                    throw thrown;
                }
            });
            byte[] early = world.Save();
            world.RunTicks(5);
            failing = "save";
            Expect.Equal(thrown, Expect.Refused(KeelStatus.HostFailed, "boom", () => world.Save()).InnerException);
            failing = "load";
            Expect.Equal(thrown, Expect.Refused(KeelStatus.HostFailed, "boom", () => world.Load(early)).InnerException);
            Expect.Equal((5, 5L), (world.Get<Probe>().Total, SaveHeader.Read(world.Save()).Tick));
            Expect.Logged(2);
        }

        [Test]
        public static void ASaveInsideATickWaitsForItsEnd()
        {
            var saves = new List<byte[]>();
            GameWorld world = Probe.InWorld((probe, step) =>
            {
                if (step == "tick")
                {
                    Expect.Refused(KeelStatus.Busy, "RequestSave", () => probe.World.Save());
                    probe.World.RequestSave(saves.Add);
                }
            });
            world.RunTicks(2);
            Expect.Items("1 2", saves.Select(save => SaveHeader.Read(save).HashedTick));
        }

        [Test]
        public static void LossesAreListedAndMustBeAccepted()
        {
            GameWorld world = Probe.InWorld(), bare = Probe.InWorld();
            world.Adopt("Towns", new Table());
            byte[] save = world.Save();
            Expect.Holds("Towns", bare.GetLosses(save).Single());
            Expect.Refused(KeelStatus.MissingContent, "Towns", () => bare.Load(save));
            string? accepted = null;
            bare.Loaded += losses => accepted = losses.Single();
            bare.Load(save, acceptLosses: true);
            Expect.Holds("Towns", accepted);
        }

        [Test]
        public static void SnapshotsRollBack()
        {
            GameWorld world = Probe.InWorld();
            int restored = 0;
            world.Restored += slot => restored = slot;
            world.RunTicks(2);
            world.TakeSnapshot(3);
            world.RunTicks(2);
            Expect.Equal(2, SaveHeader.Read(world.Save(snapshot: 3)).Tick);
            world.RestoreSnapshot(3);
            Expect.Equal((3, 2), (restored, world.Get<Probe>().Total));
            Expect.Refused(KeelStatus.NotFound, "4", () => world.RestoreSnapshot(4));
        }

        [Test]
        public static void AReplayPlaysTheSameGame()
        {
            GameWorld world = Probe.InWorld(), viewer = Probe.InWorld();
            Expect.Refused(KeelStatus.WrongState, "not recording", () => world.StopRecording());
            world.StartRecording();
            world.Submit(1, 100, new CommandStamp(1, tick: 3));
            world.RunTicks(6);
            bool hasEnded = false;
            viewer.ReplayEnded += () => hasEnded = true;
            viewer.PlayReplay(world.StopRecording());
            viewer.Runtime.Update(TimeSpan.FromSeconds(1));
            Expect.Equal((true, 106, world.Hash), (hasEnded, viewer.Get<Probe>().Total, viewer.Hash));

            string path = Path.Combine(Fixtures.Scratch, "game.keelreplay");
            world.StartRecording();
            world.RunTicks(2);
            world.StopRecordingToFile(path);
            viewer.PlayReplayFile(path);
            viewer.RunTicks(2);
            Expect.Equal((108, world.Hash), (viewer.Get<Probe>().Total, viewer.Hash));

            byte[]? cut = null;
            world.RecordingCutShort += replay => cut = replay;
            world.StartRecording();
            world.Load(viewer.Save());
            Expect.That(cut is not null && SaveHeader.Read(cut).IsReplay);
        }

        [Test]
        public static void UnderTheSelfTestEachSaveGoesToWhoAskedForIt()
        {
            int saves = 0;
            GameWorld world = Probe.InWorld((probe, step) =>
            {
                if (step == "tick")
                {
                    probe.World.RequestSave(_ => saves++);
                }
            });
            world.IsSelfTesting = true;
            world.RunTicks(2);
            Expect.Equal((2L, 2), (SaveHeader.Read(world.Save()).Tick, saves));
        }

        [Test]
        public static void TheSelfTestCatchesStateThatIsNotSaved()
        {
            int unsaved = 0;
            GameWorld world = Probe.InWorld((probe, step) => probe.Total += step == "tick" ? unsaved++ : 0);
            world.IsSelfTesting = true;
            world.RunTicks(1);
            Expect.Equal(1, world.FirstDesync);
            Expect.Holds("Probe", Expect.Logged(1));
        }
    }
}
