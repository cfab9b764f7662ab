#nullable enable
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class PathTests
    {
        [Test]
        public static void RequestsShapeTheRoute()
        {
            Pathfinder paths = Diamond().Paths;
            Route route = paths.Find(1, 4);
            Expect.Items("1 2 4", route.Provinces);
            Expect.Items("0 1 1", route.LegCosts);
            Expect.That(paths.Find(new PathRequest(1, 4) { Forbidden = new uint[] { 2 } }, route)
                && route.Cost == Fixed.Parse("3.5"));
            Expect.That(paths.Find(new PathRequest(1, 4) { Avoided = new uint[] { 2 }, AvoidFactor = 2 }, route)
                && route.Cost == 3);
            Expect.That(!paths.Find(new PathRequest(1, 4) { MaxCost = 1 }, route)
                && route.Result.Status == PathStatus.OverBudget);
            Expect.Equal((PathStatus.NoRoute, 0), (paths.Find(1, 5).Result.Status, route.Provinces.Length));
            Expect.That(paths.FindNearest(new PathRequest(1), new uint[] { 4, 3 }, route) && route.Result.Goal == 3);
            Expect.That(!paths.FindNearest(new PathRequest(1, 4), default, route));
        }

        [Test]
        public static void ProfilesAreData()
        {
            Pathfinder paths = Diamond().Paths;
            PathProfile wary = paths.AddProfile("Wary")
                .SetCharges(ChargeBasis.Province, new uint[] { 2 }, new Fixed[] { 9 });
            PathProfile stuck = wary.Copy("Stuck").ResetCharges(ChargeBasis.Owner, PathProfile.Blocked);
            Expect.Items("1 3 4", paths.Find(1, 4, paths.FindProfile("WARY")).Provinces);
            Expect.That(!paths.Find(1, 4, stuck).IsFound && stuck.GetCharge(ChargeBasis.Province, 2) == 9);
            stuck.Remove();
            Expect.Items("Wary", paths.Profiles.Select(profile => profile.Name));
            Expect.Throws<ArgumentException>(() => Diamond().Paths.Find(1, 4, wary));

            paths.Configure(new PathfinderOptions { CacheFrames = 1 });
            Expect.That(paths.Prepare(wary) && !paths.Find(2, 3).Result.WasCached && paths.Find(2, 3).Result.WasCached);
            paths.NextFrame();
            paths.ClearCache();
            Expect.Equal(0, paths.Statistics.CacheEntries);
        }

        [Test]
        public static void LongAnswersGrowTheirBuffers()
        {
            const uint Last = 500;
            var line = new EdgeList();
            for (uint province = 1; province < Last; province++)
            {
                line.Connect(province, province + 1);
            }
            Pathfinder paths = ProvinceMap.Create(line).Paths;
            Expect.Equal(Last, paths.Find(1, Last).Provinces[(int)Last - 1]);

            (var routes, var reach, var costs) = (new RouteBatch(), new Reach(), new Fixed[2]);
            paths.FindBatch(new[] { new PathRequest(1, Last), new PathRequest(9, 7),
                new PathRequest(1, 3) { Forbidden = new uint[] { 2 } } }, routes);
            Expect.Items("9 8 7", routes.GetProvinces(1));
            Expect.Equal((3, 500, PathStatus.NoRoute), (routes.Count, routes[0].Length, routes[2].Status));
            paths.FindFlowField(new PathRequest(0, Last), reach);
            Expect.Equal(
                (500, 1u, 2u, (Fixed)499), (reach.Count, reach.Provinces[499], reach.Links[499], reach.Costs[499]));
            paths.FindRange(new PathRequest(5) { MaxCost = 1 }, reach);
            Expect.Items("5 4 6", reach.Provinces);
            paths.FindCosts(new uint[] { 1 }, new uint[] { 3, 90 }, costs, new PathRequest { MaxCost = 10 });
            Expect.Equal(((Fixed)2, Pathfinder.NoRoute), (costs[0], costs[1]));
        }

        [Test]
        public static void ACalculatorPricesStepsAndMayThrow()
        {
            ProvinceMap map = Diamond();
            var route = new Route();
            bool Find(Func<PathStep, StepVerdict> judge) =>
                map.Paths.Find(new PathRequest(1, 4), new Doubler(judge), route, new PathContext(country: 7));

            Expect.That(Find(step => step.To == 2 && step.Context.Country == 7 ? StepVerdict.Block : StepVerdict.Allow)
                && route.Cost == 7);
            Expect.That(!Find(_ => StepVerdict.Abort) && route.Result.Status == PathStatus.Aborted);
            Expect.Holds(nameof(Doubler),
                Expect.Throws<FormatException>(() => Find(_ => throw new FormatException())).StackTrace);
            Expect.That(
                Find(step => map.Paths.Find(step.From, step.To).IsFound ? StepVerdict.Allow : StepVerdict.Abort));
            Expect.Refused(KeelStatus.Busy, "", () => Find(_ =>
            {
                map.SetBorderOpen(1, 2, false);
                return StepVerdict.Allow;
            }));

            map.SetBorderOpen(1, 2, false);
            Expect.Items("1 3 4", map.Paths.Find(1, 4).Provinces);
        }

        [Test]
        public static void IL2CPPCanCallTheCallback()
        {
            MethodInfo callback = CostCallback.Function.Method;
            Expect.That(callback.IsStatic && !callback.IsGenericMethod);
            Expect.Items("AOT.MonoPInvokeCallbackAttribute",
                callback.GetCustomAttributes(false).Select(attribute => attribute.GetType().FullName));
        }

        internal sealed class Doubler : IMovementCostCalculator
        {
            private readonly Func<PathStep, StepVerdict> judge;

            public Doubler(Func<PathStep, StepVerdict> judge) => this.judge = judge;

            [MethodImpl(MethodImplOptions.NoInlining)]
            public StepVerdict Price(in PathStep move, ref Fixed cost)
            {
                cost *= 2;
                return judge(move);
            }
        }
    }
}
