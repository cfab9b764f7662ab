#nullable enable
using System.Runtime.CompilerServices;
using System.Threading;

namespace Keel
{
    /// <summary>One aspect of a knowledge's beings, whatever its type.</summary>
    internal abstract class AspectPool
    {
        /// <summary>False if no being has the aspect and no schema declares it.</summary>
        public abstract bool IsInData { get; }

        public abstract bool Has(uint being);

        public abstract void Apply<TEntity>(Materializer<TEntity> materializer, TEntity entity, uint being);
    }

    /// <summary>
    /// The structs of one aspect, each read when it is first asked for. Pages keep a rare aspect of many beings small.
    /// </summary>
    internal sealed class AspectPool<TAspect> : AspectPool where TAspect : struct
    {
        private const int PageBits = 6, PageMask = (1 << PageBits) - 1;
        private const byte Unread = 0, Absent = 1, Present = 2;

        private readonly Knowledge knowledge;
        private readonly Field? aspectField;
        private readonly Cell[]?[] pages;

        public AspectPool(Knowledge knowledge)
        {
            this.knowledge = knowledge;
            knowledge.TryFindField(DataNames.Of(typeof(TAspect)), out aspectField);
            pages = new Cell[]?[(knowledge.BeingCount >> PageBits) + 1];
        }

        public override bool IsInData => aspectField is not null;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly TAspect Take(uint being)
        {
            ref Cell cell = ref Find(being);
            if (cell.State != Present)
            {
                throw Lacking(being);
            }
            return ref cell.Aspect;
        }

        public override bool Has(uint being) => Find(being).State == Present;

        public override void Apply<TEntity>(Materializer<TEntity> materializer, TEntity entity, uint being) =>
            materializer.Dispatch(entity, Take(being));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref Cell Find(uint being)
        {
            if (pages[being >> PageBits] is Cell[] page)
            {
                ref Cell cell = ref page[being & PageMask];
                if (cell.State != Unread)
                {
                    return ref cell;
                }
            }
            return ref Read(being);
        }

        private ref Cell Read(uint being)
        {
            // No lock is held yet, since a struct that reads itself may ask for other aspects.
            Value value = aspectField is null ? default : new Being(knowledge, being).ValueOf(aspectField.Id);
            TAspect aspect;
            try
            {
                aspect = value.Or(default(TAspect));
            }
            catch (KeelException misfit)
            {
                throw new KeelException(misfit.Status,
                    $"`{new Being(knowledge, being)}.{aspectField}` cannot be read: {misfit.Message}", misfit);
            }
            lock (pages)
            {
                Cell[] page = pages[being >> PageBits] ?? new Cell[PageMask + 1];
                Volatile.Write(ref pages[being >> PageBits], page);
                ref Cell cell = ref page[being & PageMask];
                if (cell.State == Unread)
                {
                    cell.Aspect = aspect;
                    cell.State = value.Exists ? Present : Absent;
                }
                return ref cell;
            }
        }

        private KeelException Lacking(uint being) =>
            new KeelException(KeelStatus.NotFound,
                $"`{new Being(knowledge, being)}` has no aspect `{DataNames.Of(typeof(TAspect))}`");

        private struct Cell
        {
            public TAspect Aspect;
            public volatile byte State;
        }
    }
}
