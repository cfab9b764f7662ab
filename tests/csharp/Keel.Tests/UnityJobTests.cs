#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Keel.Unity;
using Unity.Collections;
using UnityEngine;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class UnityJobTests
    {
        [Test]
        public static void WhatJobsHoldIsUnmanaged()
        {
            Expect.That(
                !RuntimeHelpers.IsReferenceOrContainsReferences<(KnowledgeHandle, MachineHandle, PathHandle, PathResult, NativeAdjacency, NativeProvinces)>());
            // Burst passes only numbers and pointers.
            IEnumerable<MethodInfo> imports = typeof(Keel.Native.NativeMethods)
                .GetMethods(BindingFlags.Static | BindingFlags.NonPublic);
            Expect.Items("keel_path_find_priced", imports
                .Where(import => import.GetParameters().Select(parameter => parameter.ParameterType)
                    .Any(type => type == typeof(bool) || !(type.IsPrimitive || type.IsPointer)))
                .Select(import => import.Name));
        }

        [Test]
        public static void KnowledgeIsReadByStatus()
        {
            Knowledge knowledge =
                Build("{ 'A': { '$C': { 'Count': 3, 'Share': 0.5, 'Is': true, 'Self': { '$ref': 'A' } } } }");
            var handle = new KnowledgeHandle(knowledge);
            uint Id(string path) => knowledge.FindField(path).Id;
            KeelStatus[] statuses =
            {
                handle.GetInt(1, Id("Count"), out long count), handle.GetFloat(1, Id("Share"), out double share),
                    handle.GetFixed(1, Id("Share"), out Fixed exact),
                handle.GetBool(1, Id("Is"), out bool flag), handle.GetBeing(1, Id("Self"), out uint self),
                    handle.IsMember(1, 1, out bool isMember),
                handle.GetInt(1, Id("Share"), out _), handle.GetInt(2, Id("Count"), out _),
            };
            Expect.Items("Ok Ok Ok Ok Ok Ok WrongType NotFound", statuses.AsEnumerable());
            Expect.Equal((3, 0.5, Fixed.FromRatio(1, 2), true, 1u, true), (count, share, exact, flag, self, isMember));
            knowledge.Dispose();
            Expect.Equal(KeelStatus.StaleHandle, handle.GetInt(1, 1, out _));
        }

        [Test]
        public static void RangesOfAgentsStepInParallel()
        {
            StateMachine machine = WolfMachine();
            var handle = new MachineHandle(machine);
            using NativeArray<uint> states = Make<uint>(4), timers = Make<uint>(4 * machine.TimerWords),
                history = Make<uint>(4 * machine.HistoryWords);
            using NativeArray<float> signals = Make<float>(8);
            signals.AsSpan()[(2 * 2) + (int)machine.FindSignal("Hunger") - 1] = 9;
            System.Threading.Tasks.Parallel.For(
                0, 2, job => Expect.Equal(KeelStatus.Ok, handle.Step(job * 2, 2, states, signals, timers, history)));
            Expect.Items("Idle Idle Stalk Idle", states.AsSpan().ToArray().Select(machine.GetStateName));
            Expect.Equal((KeelStatus.InvalidArgument, KeelStatus.InvalidArgument),
                (handle.Step(3, 2, states, signals, timers, history), handle.Step(0, 4, states, signals)));
        }

        [Test]
        public static void JobsSeeRoutesEdgesAndProvinces()
        {
            ProvinceMap map = Diamond();
            using NativeArray<uint> route = Make<uint>(2), forbidden = Make<uint>(1), owners = Make<uint>(5);
            forbidden.AsSpan()[0] = 2;
            var paths = new PathHandle(map);
            Expect.Equal(
                (KeelStatus.BufferTooSmall, 3), (paths.Find(1, 4, out PathResult result, route), result.Length));
            Expect.Equal(
                (KeelStatus.Ok, Fixed.Parse("3.5")), (paths.Find(1, 4, out result, forbidden: forbidden), result.Cost));

            using NativeArray<uint> wholeRoute = Make<uint>(3);
            using NativeArray<Fixed> legs = Make<Fixed>(3), fewLegs = Make<Fixed>(2);
            Expect.Equal(KeelStatus.BufferTooSmall, paths.Find(1, 4, out result, wholeRoute, legCosts: fewLegs));
            Expect.Equal(KeelStatus.Ok, paths.Find(1, 4, out result, forbidden: forbidden, legCosts: legs));
            Expect.Equal((Fixed.Zero, Fixed.Parse("1.5"), (Fixed)2), (legs[0], legs[1], legs[2]));
            paths.WithMaxCost(3).Find(1, 4, out PathResult tooDear, forbidden: forbidden);
            paths.WithMaxCost(result.Cost).Find(1, 4, out result, forbidden: forbidden);
            Expect.Equal((0, 3), (tooDear.Length, result.Length));

            using var edges = new NativeAdjacency(map, Allocator.Persistent);
            Expect.That(edges.AreAdjacent(0, 1) && !edges.AreAdjacent(3, 4)
                && edges.GetLength(edges.GetEndEdge(0) - 1) == Fixed.Parse("1.5"));
            map.SetBorderOpen(1, 2, false);
            edges.Refresh(map);
            Expect.That(!edges.AreAdjacent(0, 1));

            owners.AsSpan()[3] = map.AddCountry("FRA");
            map.WriteProvinces(ProvinceField.Owner, owners);
            map.SetProvince(4, ProvinceField.Development, 300);
            using var provinces = new NativeProvinces(map, Allocator.Persistent);
            Expect.Equal((1, 300, -1, 4u), (provinces[provinces.IndexOf(4)].Controller, provinces[3].Development,
                provinces.IndexOf(9), provinces.GetId(3)));
            TableColumn wealth = map.Provinces.AddColumn("Wealth", ColumnType.Int32);
            wealth.Write(owners);
            wealth.Compute(Operation.Add, wealth, 1);
            wealth.Read(owners);
            Expect.Items("1 1 1 2 1", owners.AsReadOnlySpan());
        }

        [Test]
        public static void TheMapTextureRepaintsWhatChanges()
        {
            ProvinceMap map = SampleMap();
            (ProvinceInfo province, int width, int height) = (map.GetProvince(281), map.Info.Width, map.Info.Height);
            int pixel = ((height - 1 - province.AnchorY) * width) + province.AnchorX;
            var picture = new MapTexture(map);
            ReadOnlySpan<byte> Rgba(Texture2D texture) =>
                texture.GetRawTextureData<byte>().AsSpan().Slice(pixel * 4, 4);

            Expect.Items("63 111 209 255", Rgba(picture.Texture));
            Expect.Items("25 1 0 0", Rgba(MapTexture.CreateIndexTexture(map)));
            Expect.Equal(281u, picture.GetProvinceAt(
                new Vector2((province.AnchorX + 0.5f) / width, 1 - ((province.AnchorY + 0.5f) / height))));
            Expect.Equal((0, 1), (picture.Refresh(), picture.Texture.TestUploads));
            map.SetProvince(281, ProvinceField.Owner, map.Find(MapName.CountryTag, "BRE"));
            Expect.Equal(1, picture.Refresh());
            Expect.Items("200 64 58 255", Rgba(picture.Texture));
            picture.Dispose();
            Expect.That(picture.Texture.TestIsDestroyed);
            Expect.Refused(KeelStatus.WrongState, "", () => _ = new MapTexture(Diamond()));
        }

        private static NativeArray<T> Make<T>(int length) where T : struct =>
            new NativeArray<T>(length, Allocator.Persistent);
    }
}
